import { EventEmitter } from 'node:events';
import type { Replicas } from './database.ts';

export type Topic = `task ${string}` | `node ${string}` | 'changes';

/** Tells listeners on every replica that rows have changed. A notification carries no data, so they read the database again. */
export class Notifier {
  private readonly listeners = new EventEmitter().setMaxListeners(0);

  constructor(
    private readonly replicas: Replicas | undefined,
    until: AbortSignal,
  ) {
    const wake = (topic: string | symbol): boolean => this.listeners.emit(topic);
    replicas?.listen(wake, () => this.listeners.eventNames().forEach(wake), until);
  }

  /** Call it after the commit. */
  notify(topic: Topic): void {
    this.listeners.emit(topic);
    this.replicas?.notify(topic);
  }

  /** Returns the function that stops listening. */
  listen(topic: Topic, wake: () => void): () => void {
    this.listeners.on(topic, wake);
    return () => void this.listeners.off(topic, wake);
  }
}

export function nodeTopic({ owner_id, machine }: { owner_id: string; machine?: string }): Topic {
  return `node ${owner_id} ${machine}`;
}
