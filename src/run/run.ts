import { fstatSync } from 'node:fs';
import { dirname } from 'pathe';
import { messageOf } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { startCapture } from './capture.ts';
import { type Exit, runChild } from './child.ts';
import { digestOf } from '../digest/digest.ts';
import { readSample } from './sample.ts';
import { localeEncoding } from './encoding.ts';
import { createLog, type OpenLog, pruneLogs } from './logs.ts';

const SLOW_MS = 3000;
const SIZE_CHECK_MS = 500;

export interface Run {
  /** Null, like the log's path, if no log could be written and the output went straight through. */
  run_id: string | null;
  exit_code: number;
  summary: string;
  log_path: string | null;
  raw_tokens: number;
  summary_tokens: number;
}

export interface Reporting {
  /** Prints a message while the command is still running. */
  tell(message: string): void;
  /** Where the output goes if no log can be written. */
  passThrough: number | 'inherit';
}

export async function run(argv: string[], { tell, passThrough }: Reporting): Promise<Run> {
  const log = createLog();
  if (!log) {
    tell('No log can be written here, so the output is not shortened.');
    const { code, cause = '' } = await runChild(argv, passThrough);
    return { run_id: null, exit_code: code, summary: cause, log_path: null, raw_tokens: 0, summary_tokens: 0 };
  }

  const { code, notes } = await runInto(log, argv, tell);
  const { digest, rawTokens, note } = summarise(log, argv);
  const remarks = [...notes, note].flatMap((remark) => (remark ? `[memhub] ${remark}` : []));
  const summary = [digest, ...remarks].filter(Boolean).join('\n');
  return {
    run_id: log.id,
    exit_code: code,
    summary,
    log_path: log.path,
    raw_tokens: rawTokens,
    summary_tokens: tokensIn(Buffer.byteLength(summary), summary.length),
  };
}

async function runInto(
  log: OpenLog,
  argv: string[],
  tell: Reporting['tell'],
): Promise<Pick<Exit, 'code'> & { notes: string[] }> {
  const capture = startCapture(log);
  const flood = new AbortController();
  flood.signal.addEventListener('abort', capture.abort);
  const timers = [
    setTimeout(() => tell(`Still running. Its output so far is in ${log.path}`), SLOW_MS),
    setInterval(() => fstatSync(log.reader).size > LIMITS.runLogBytes && flood.abort(), SIZE_CHECK_MS),
  ];
  const ending = runChild(argv, capture.fd, flood.signal);
  try {
    pruneLogs(dirname(log.path));
  } catch {
    // Old logs are no reason to fail this run.
  }
  const { code, cause } = await ending;
  timers.forEach(clearTimeout);
  const flooded =
    flood.signal.aborted && `memhub stopped it, since its output passed ${LIMITS.runLogBytes / 2 ** 30} GB.`;
  return { code, notes: [await capture.finish(), flooded || cause].filter((note) => note !== undefined) };
}

/** Never throws: the command's exit code and the log's path must get out whatever happens here. */
function summarise({ id, reader }: OpenLog, argv: string[]): { digest: string; rawTokens: number; note?: string } {
  try {
    const sample = readSample(reader);
    const note = sample.isGarbled ? garbledNote(id) : undefined;
    return { digest: digestOf(sample, argv), rawTokens: tokensIn(sample.bytes, sample.chars), note };
  } catch (error) {
    return { digest: '', rawTokens: 0, note: `No digest could be made (${messageOf(error)}). Read the log.` };
  }
}

function garbledNote(id: string): string {
  const encoding = localeEncoding();
  const other = encoding === 'utf-8' ? 'gbk' : 'utf-8';
  return `Some of it is not ${encoding.toUpperCase()}. If it is text, try \`memhub log ${id} --encoding ${other}\`.`;
}

/** An estimate: four ASCII characters, or one Chinese one, to a token. */
function tokensIn(bytes: number, chars: number): number {
  return Math.ceil((bytes + (bytes - chars) / 2) / 4);
}
