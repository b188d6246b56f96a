import { Semaphore } from 'es-toolkit';
import type * as z from 'zod';
import type { RouteName, ROUTES } from '../../protocol/routes.ts';
import { type Actor, transact } from '../accounts/actor.ts';
import type { Services } from './services.ts';

/** What a handler may know of the HTTP request, beside its input. */
export interface RequestInfo {
  /** The hub's address, as the client reaches it. */
  baseUrl(): string;
  hasPublicUrl: boolean;
  /** The hub was started on demand, for its own machine. */
  isLocal: boolean;
  clientAddress(): string;
  /** From the idempotency key. */
  writeId?: string;
}

/** One for each route. A public route has no actor. */
export type Handlers = {
  [Name in RouteName]: (
    actor: (typeof ROUTES)[Name]['audience'] extends 'public' ? undefined : Actor,
    input: z.output<(typeof ROUTES)[Name]['input']>,
    request: RequestInfo,
  ) => Promise<z.output<(typeof ROUTES)[Name]['output']>>;
};

/** The handlers of one part of the API. Use it with `satisfies`, so that a route which no group serves is a type error. */
export type HandlerGroup = (services: Services) => Partial<Handlers>;

export type Handler<Input, Reply> = (actor: Actor, input: Input) => Promise<Reply>;

/** Of all the handlers that it wraps, only so many requests run at once. */
export function takingTurns(atOnce: number): <Input, Reply>(work: Handler<Input, Reply>) => Handler<Input, Reply> {
  const turns = new Semaphore(atOnce);
  return (work) => async (actor, input) => {
    await turns.acquire();
    return work(actor, input).finally(() => turns.release());
  };
}

export function inTransaction<Input, Reply>(
  work: (tx: Actor, input: Input) => Promise<Reply>,
): (actor: Actor, input: Input) => Promise<Reply> {
  return (actor, input) => transact(actor, (tx) => work(tx, input));
}
