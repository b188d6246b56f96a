// Tells another tool's export from memhub's own rows.
import { MemhubError, messageOf } from '../../protocol/errors.ts';
import { exceededJsonLimit } from '../../protocol/limits.ts';
import { isTable, type Table } from '../../system/config-files/format.ts';
import { parseJson } from '../../system/json.ts';
import { canonicalKey } from '../json-file.ts';
import { type LineError, linesOf, parseObject } from './rows.ts';
import { type Entry, tablesOf, type Tool } from './tool.ts';
import { TOOLS } from './tools/index.ts';
import { fromMem0Markdown } from './tools/mem0-markdown.ts';

/** So that a long file of memhub's own is not parsed twice. */
const SAMPLED_LINES = 5;
const OWN_START = /^[\s[]*\{\s*"text"\s*:/;
const EXPORT_START =
  /^\s*\{\s*"(exportedAt|export_metadata|export_date|version":\s*"0\.1\.0|results|entities)"(?![^]*\n[{}])/;
/** Python writes these into JSON. At the end of a line they cannot be within a string. */
const PYTHON_NUMBER = /(?<= )(?:NaN|-?Infinity)(?=,?$)/gm;

export interface ToolExport {
  tool: string;
  entries: Entry[];
  /** The lines that are not JSON. */
  errors: LineError[];
}

export function recogniseExport(text: string): ToolExport | undefined {
  if (OWN_START.test(text) || exceededJsonLimit(text)?.includes('nested')) return undefined;
  const whole = fromMem0Markdown(text) ?? parseJson(text) ?? parseJson(text.replace(PYTHON_NUMBER, 'null'));
  const { records, errors } = whole === undefined ? fromLines(text) : { records: tablesOf([whole].flat()), errors: [] };
  const tool = toolOf(records);
  if (tool) return { tool: tool.name, entries: tool.read(records), errors };
  if (whole === undefined && EXPORT_START.test(text) && !text.trimEnd().endsWith('}'))
    throw new MemhubError('invalid_file', "This looks like another tool's export, cut off.", 'Export it again.');
  return undefined;
}

/** Each of memhub's rows has a `text`, and no other tool's record does. */
function toolOf(records: Table[]): Tool | undefined {
  if (records.some((record) => Object.keys(record).some((key) => canonicalKey(key) === 'text'))) return undefined;
  return TOOLS.find((tool) => records.some((record) => tool.recognises(record)));
}

function fromLines(text: string): { records: Table[]; errors: LineError[] } {
  const [records, errors] = [[] as Table[], [] as LineError[]];
  for (const [index, source] of linesOf(text).entries()) {
    if (source === '') continue;
    if (records.length + errors.length === SAMPLED_LINES && !toolOf(records)) break;
    try {
      // A page of an export may hold more values than one row may.
      const page = parseJson(source);
      records.push(isTable(page) ? page : parseObject(source));
    } catch (error) {
      errors.push({ line: index + 1, message: messageOf(error) });
    }
  }
  return { records, errors };
}
