// The process that runs the MCP server itself, for as long as it has calls to answer.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { parse } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { leanCommandToRun } from '../client/program.ts';
import { parseJson } from '../system/json.ts';
import { linesOf } from '../system/streams.ts';
import type { Message } from './known-replies.ts';
import { type McpSession, SESSION_VARIABLE } from './session.ts';

/** Calls come in bursts, with minutes between them. */
const LINGER_MS = 5000;
const INTERNAL_ERROR = -32_603;

type OnReply = (reply: Message) => void;

export class Backend {
  /** False once it has been told to end. */
  isOpen = true;
  readonly ended: Promise<void>;
  private readonly child: ChildProcessByStdio<Writable, Readable, null>;
  private readonly unanswered = new Map<Message['id'], OnReply>();
  private readonly idle = setTimeout(() => this.unanswered.size === 0 && this.close(), LINGER_MS);

  /** `toHost` gets what is not a reply to `ask`. */
  constructor(session: McpSession, command: string[], toHost: (message: Message) => void) {
    this.child = spawn(...leanCommandToRun(command), {
      // A session may outlive its folder.
      cwd: existsSync('.') && existsSync(session.cwd) ? undefined : parse(process.execPath).root,
      env: { ...process.env, [SESSION_VARIABLE]: JSON.stringify(session) },
      stdio: ['pipe', 'pipe', 'inherit'],
      windowsHide: true,
    });
    this.child.stdin.on('error', () => {});
    const exited = new Promise<string | number | null>((resolve) =>
      this.child.on('error', ({ message }) => resolve(message)).on('exit', (code, signal) => resolve(code ?? signal)),
    );
    this.ended = Promise.all([exited, this.readReplies(toHost).catch(() => {})]).then(([cause]) =>
      this.failUnanswered(`memhub's server ended without an answer (${cause}). Call it again.`),
    );
  }

  ask(line: string, id: Message['id'], onReply: OnReply): void {
    this.unanswered.set(id, onReply);
    this.tell(line);
  }

  tell(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }

  /** A cancelled request gets no reply. */
  forget(id: Message['id']): void {
    this.unanswered.delete(id);
    if (this.isOpen) this.idle.refresh();
  }

  /** It first answers what it has been asked. */
  close(): void {
    this.isOpen = false;
    clearTimeout(this.idle);
    this.child.stdin.end();
  }

  private async readReplies(toHost: (message: Message) => void): Promise<void> {
    for await (const line of linesOf(this.child.stdout)) {
      const message = parseJson(line) as Message | undefined;
      if (message && !message.method && this.unanswered.has(message.id)) this.settle(message);
      else if (message?.jsonrpc) toHost(message);
    }
  }

  private settle(reply: Message): void {
    const onReply = this.unanswered.get(reply.id)!;
    this.forget(reply.id);
    onReply(reply);
  }

  private failUnanswered(message: string): void {
    this.close();
    for (const id of this.unanswered.keys()) this.settle({ id, error: { code: INTERNAL_ERROR, message } });
  }
}

export function isFailureOfBackend({ error }: Message): boolean {
  return (error as { code?: number } | undefined)?.code === INTERNAL_ERROR;
}
