// Reads memhub's own rows, as people and programs write them.
import { describeError, messageOf } from '../../protocol/errors.ts';
import { exceededJsonLimit, LIMITS } from '../../protocol/limits.ts';
import { TransferRow } from '../../protocol/memories.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { splitList } from '../../protocol/text.ts';
import { validate } from '../../protocol/validate.ts';
import { isTable, type Table } from '../../system/config-files/format.ts';
import { JSONC } from '../../system/config-files/jsonc.ts';
import { inFile } from '../../system/config-files/splice.ts';
import { parseJson } from '../../system/json.ts';
import { toIsoTime } from '../dates.ts';
import { withCanonicalKeys } from '../json-file.ts';

/** Leaves room in a request for everything but the rows. */
const BATCH_BYTES = LIMITS.requestBytes - 64 * 1024;

/** Extra bytes counted for each revision, which keeps a batch under the limit on JSON values. */
const BYTES_PER_REVISION = 300;

/** A blank line, a comment, or the code fence of a file that was copied from a chat. */
const NO_DATA = /^\s*(#|\/\/|```|$)/;

export interface NumberedRow {
  line: number;
  row: TransferRow;
  bytes: number;
}

export interface LineError {
  line: number;
  /** Names an entry of another tool's export, whose `line` is only its number. */
  uri?: string;
  message: string;
}

export interface ParsedRows {
  lines: number;
  /** Parsed lazily, so that the hub can import one batch while the next is parsed. */
  rows: Iterable<NumberedRow>;
  /** The errors in the lines parsed so far. */
  errors: LineError[];
}

/** JSON Lines, or one JSON array, whose items then count as its lines. */
export function parseRows(text: string): ParsedRows {
  const [sources, errors] = [linesOf(text), [] as LineError[]];
  function* rows(): Generator<NumberedRow> {
    for (const [index, source] of sources.entries()) {
      if (source === '') continue;
      try {
        yield* checkRow(index + 1, tidy(parseObject(source)));
      } catch (error) {
        errors.push({ line: index + 1, message: messageOf(error) });
      }
    }
  }
  return { lines: sources.length - Number(sources.at(-1) === ''), rows: rows(), errors };
}

export function checkRow(line: number, row: object): NumberedRow[] {
  return splitIfLarge(line, validate(TransferRow, row));
}

export function* inBatches(rows: Iterable<NumberedRow>): Generator<NumberedRow[], undefined> {
  let [batch, bytes] = [[] as NumberedRow[], 0];
  for (const numbered of rows) {
    if (batch.length === LIMITS.importRows || (batch.length > 0 && bytes + numbered.bytes > BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(numbered);
    bytes += numbered.bytes;
  }
  if (batch.length > 0) yield batch;
}

export function linesOf(text: string): string[] {
  const array = /^\s*\[/.test(text) ? parseJson(text) : undefined;
  if (Array.isArray(array)) return array.map((item) => JSON.stringify(item));
  const lines = text.split(/\r\n?|\n/).map((line) => (NO_DATA.test(line) ? '' : line));
  return /^\s*\[/.test(lines.find(Boolean) ?? '') ? itemsOf(lines.join('\n')) : joinIndented(lines);
}

function itemsOf(array: string): string[] {
  const { items } = inFile('The JSON array', () => JSONC.get(`{"items":${array}\n}`)) as { items: unknown[] };
  return items.map((item) => JSON.stringify(item));
}

/** Puts an object that spans lines, as `jq` prints it, on the first of them. */
function joinIndented(lines: string[]): string[] {
  for (let index = 0, start = -1; index < lines.length; index++) {
    const line = lines[index]!;
    if (line.startsWith('{')) start = /\},?$/.test(line.trimEnd()) ? -1 : index;
    else if (start >= 0 && line.startsWith('}')) {
      lines[start] = lines.slice(start, index + 1).join('\n');
      lines.fill('', start + 1, index + 1);
      start = -1;
    }
  }
  return lines;
}

export function parseObject(source: string): Table {
  const excess = exceededJsonLimit(source);
  if (excess) throw new Error(excess);
  const json = source.trim().replace(/,$/, '');
  try {
    // The second parser takes comments and trailing commas, and its errors do not quote the line, secrets and all.
    const value = parseJson(json) ?? JSONC.get(json);
    if (isTable(value)) return value;
  } catch (error) {
    if (json.startsWith('{')) throw new Error(`not valid JSON: ${messageOf(error)}`);
  }
  throw new Error('not a JSON object, such as {"text": "…"}');
}

function tidy(object: object): object {
  const given = Object.entries(withCanonicalKeys(object)).filter(
    ([name, value]) => name === 'text' || (value !== null && value !== ''),
  );
  const row = Object.fromEntries(given);
  // A row with a title and an empty text is saved with the title as its text.
  if (row.title && 'text' in row && String(row.text ?? '').trim() === '') row.text = row.title;
  if (!('text' in row)) throw new Error('has no "text" field');
  if (typeof row.tags === 'string') row.tags = splitList(row.tags);
  if (typeof row.cues === 'string') row.cues = [row.cues];
  if (typeof row.files === 'string') row.files = [row.files];
  if ('pinned' in row) row.pinned = /^(true|yes|1)$/i.test(String(row.pinned).trim());
  for (const field of ['scope', 'document_format'])
    if (typeof row[field] === 'string') row[field] = row[field].normalize('NFKC').trim().toLowerCase();
  if (typeof row.version === 'string' && /^\s*\d+\s*$/.test(row.version)) row.version = Number(row.version);
  // Other tools use these names for other things.
  if (typeof row.id !== 'string') delete row.id;
  if (typeof row.package !== 'string') delete row.package;
  if (!TransferRow.shape.files.safeParse(row.files).success) delete row.files;
  if (!isTable(row.usage)) delete row.usage;
  for (const field of ['created_at', 'updated_at']) if (field in row) row[field] = timeIn(field, row[field]);
  return row;
}

function timeIn(field: string, value: unknown): unknown {
  if (typeof value !== 'string' && typeof value !== 'number') return value;
  try {
    return toIsoTime(String(value));
  } catch (error) {
    const { message, hint } = describeError(error);
    throw new Error(`${field}: ${maskSecrets(message)} ${hint}`);
  }
}

/** A memory whose versions do not fit one request goes as a series of saves, oldest first. */
function splitIfLarge(line: number, row: TransferRow): NumberedRow[] {
  const numbered = (part: TransferRow): NumberedRow => ({ line, row: part, bytes: sizeOf(part) });
  const whole = numbered(row);
  if (whole.bytes <= BATCH_BYTES) return [whole];
  const { history = [], ...current } = row;
  const series = [
    ...history
      .toSorted((a, b) => a.version - b.version)
      .map((revision) => ({ ...current, cues: [], files: [], ...revision })),
    { cues: [], files: [], ...current },
  ].map(numbered);
  if (series.some(({ bytes }) => bytes > BATCH_BYTES)) throw new Error('over the limit of 10 MB for one request');
  return series;
}

function sizeOf(row: TransferRow): number {
  return Buffer.byteLength(JSON.stringify(row)) + 1 + BYTES_PER_REVISION * (row.history?.length ?? 0);
}
