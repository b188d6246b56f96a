// Sends one task's output and ending to the hub, and buffers them until the hub acknowledges them.
import { chunk } from 'es-toolkit';
import type { TaskAck, TaskReport } from '../../protocol/node-link.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { MASK } from '../../protocol/secrets/shapes.ts';
import type { Ending, OutputPiece } from '../../protocol/tasks.ts';
import { PIECE_CHARS } from './supervise.ts';

/** Output is batched for this long, because the hub writes each piece to disk. */
const BATCH_MS = 100;
const PIECES_IN_A_MESSAGE = 2;

export class TaskReporter {
  /** Exact values to mask, in addition to whatever looks like a secret. */
  secrets: string[] = [];
  ending: Ending | undefined;
  private unacknowledged: OutputPiece[] = [];
  private batch = '';
  private batchTimer: NodeJS.Timeout | undefined;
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
    this.batch += this.bytes > LIMITS.taskOutputBytes ? '! Output past 5 MB is not kept. The task goes on.\n' : text;
    if (this.batch.length >= PIECE_CHARS) this.flush();
    else this.batchTimer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  /** Returns the ending as it will be reported. */
  close({ status, answer, reason }: Ending): Ending {
    this.flush();
    return (this.ending = { status, answer: answer && this.clean(answer), reason: reason && this.clean(reason) });
  }

  /** Sends all that is unacknowledged. An empty report tells the hub that the task has started. */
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
    clearTimeout(this.batchTimer);
    this.batchTimer = undefined;
    if (!this.batch) return;
    const piece = { seq: ++this.seq, text: this.clean(this.batch) };
    this.batch = '';
    this.unacknowledged.push(piece);
    this.sendPart([piece]);
  }

  private sendPart(output: OutputPiece[], ending?: Ending): void {
    this.send({ type: 'task_report', id: this.id, output, ending });
  }

  /** Masks secrets, and drops NULs, which the databases cannot store in text. */
  private clean(text: string): string {
    const withoutSecrets = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return maskSecrets(withoutSecrets).replaceAll('\0', '').toWellFormed();
  }
}
