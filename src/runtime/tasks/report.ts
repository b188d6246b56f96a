// What the hub has yet to hear of one task. It is kept until the hub says that it is stored.
import { chunk } from 'es-toolkit';
import type { TaskAck, TaskReport } from '../../protocol/gateway.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { MASK } from '../../protocol/secrets/shapes.ts';
import type { Ending, OutputPiece } from '../../protocol/tasks.ts';
import { PIECE_CHARS } from './supervise.ts';

/** Each piece costs the hub a write to its disk. */
const GATHER_MS = 100;
const PIECES_IN_A_MESSAGE = 2;

export class Report {
  /** Values to keep out of it, whatever they look like. */
  secrets: string[] = [];
  ending: Ending | undefined;
  private unacknowledged: OutputPiece[] = [];
  private gathered = '';
  private gathering: NodeJS.Timeout | undefined;
  private bytes = 0;
  private seq = 0;

  constructor(
    private readonly id: string,
    /** Drops the message if there is no connection. */
    private readonly send: (report: TaskReport) => void,
  ) {}

  add(text: string): void {
    if (this.ending || this.bytes > LIMITS.taskOutputBytes) return;
    this.bytes += Buffer.byteLength(text);
    this.gathered += this.bytes > LIMITS.taskOutputBytes ? '! Output past 5 MB is not kept. The task goes on.\n' : text;
    if (this.gathered.length >= PIECE_CHARS) this.flush();
    else this.gathering ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  /** Returns the ending as it will be reported. */
  close({ status, answer, reason }: Ending): Ending {
    this.flush();
    return (this.ending = { status, answer: answer && this.clean(answer), reason: reason && this.clean(reason) });
  }

  /** For a new connection; with nothing to tell, it says that the task has begun. */
  sendAll(): void {
    const batches = chunk(this.unacknowledged, PIECES_IN_A_MESSAGE);
    const last = batches.pop() ?? [];
    for (const output of batches) this.sendPart(output);
    this.sendPart(last, this.ending);
  }

  acknowledge({ seq }: TaskAck): void {
    this.unacknowledged = this.unacknowledged.filter((piece) => piece.seq > seq);
  }

  private flush(): void {
    clearTimeout(this.gathering);
    this.gathering = undefined;
    if (!this.gathered) return;
    const piece = { seq: ++this.seq, text: this.clean(this.gathered) };
    this.gathered = '';
    this.unacknowledged.push(piece);
    this.sendPart([piece]);
  }

  private sendPart(output: OutputPiece[], ending?: Ending): void {
    this.send({ type: 'task_report', id: this.id, output, ending });
  }

  /** No database stores a NUL as text. */
  private clean(text: string): string {
    const withoutSecrets = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return maskSecrets(withoutSecrets).replaceAll('\0', '').toWellFormed();
  }
}
