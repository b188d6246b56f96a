import { PassThrough } from 'node:stream';
import type { ClientCapabilities, JSONRPCMessage } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { LIMITS } from '../protocol/limits.ts';
import { poll } from '../system/time.ts';
import { capabilitiesIn } from './client.ts';

const FINISH_CALLS_MS = 60_000;

/** The SDK's transport drops the replies still due when stdin ends. This one sends them first: a save may be among them. */
export class DrainingStdio extends StdioServerTransport {
  private readonly unanswered = new Set<unknown>();
  private markClosed = (): void => {};
  /** What the client said of itself in its first request. The SDK tells a tool, but not the list of tools. */
  clientCapabilities: ClientCapabilities | undefined;
  readonly closed = new Promise<void>((resolve) => (this.markClosed = resolve));

  constructor(private readonly input = new PassThrough()) {
    super(input, process.stdout, { maxBufferSize: LIMITS.mcpMessageBytes });
  }

  override async start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ('method' in message && 'id' in message && message.method !== 'subscriptions/listen')
        this.unanswered.add(message.id);
      if ('method' in message && message.method === 'notifications/cancelled')
        this.unanswered.delete(message.params?.requestId);
      this.clientCapabilities ??= capabilitiesIn(message);
      deliver?.(message);
    };
    await super.start();
    const finish = async (): Promise<void> => {
      await poll(() => this.unanswered.size === 0, FINISH_CALLS_MS);
      await this.close();
    };
    process.stdin
      .on('data', (chunk) => this.input.write(chunk))
      .once('end', finish)
      .once('error', finish);
  }

  override send(message: JSONRPCMessage): Promise<void> {
    if (!('method' in message)) this.unanswered.delete(message.id);
    return super.send(message);
  }

  override async close(): Promise<void> {
    await super.close();
    this.markClosed();
  }
}
