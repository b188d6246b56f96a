// How a candidate is shown: as a search hit, or as a row of the block that a hook injects.
import { escapeTags, RECALL_TAG } from '../../protocol/injected.ts';
import type { Marks, SearchHit } from '../../protocol/search.ts';
import { marksText, oldAgeOf } from '../../protocol/marks.ts';
import { ageOf, clipBytes, oneLine, revealHidden } from '../../protocol/text.ts';
import { HANDOFF_URI } from '../../protocol/uris.ts';
import type { Row } from '../db/tables.ts';
import { hasOwnTitle, slugOf } from '../memory/naming.ts';
import { readable } from '../text/documents/blocks.ts';
import { type Candidate, passageText } from './candidates.ts';
import { snippetOf } from './snippet.ts';

export const RECALL_SNIPPET_BYTES = 700;
/** Room for the block's opening and closing tags. */
const TAG_BYTES = 320;
const SUMMARY_BYTES = 120;

interface BlockAttributes {
  session_id?: string;
  query_id: string;
  phase: string;
}

export function toHit(candidate: Candidate, snippetBytes: number): SearchHit {
  const { id, uri, title, scope, kb_id, updated_at, document_format } = candidate.memory;
  const { heading } = candidate.passage;
  return {
    id,
    uri,
    title,
    ...(heading && { heading }),
    snippet: snippetOf(candidate.query, readable(passageText(candidate), document_format), snippetBytes),
    score: roundScore(candidate),
    scope,
    kb_id,
    updated_at,
  };
}

export function roundScore({ score }: Candidate): number {
  return Number(score.toFixed(3));
}

export function renderBlock(
  rows: string[],
  { session_id = '', query_id, phase }: BlockAttributes,
  maxBytes: number,
): string {
  const rowBytes = Math.floor((maxBytes - TAG_BYTES) / rows.length) - 1;
  const session = session_id.replace(/[^\w.:@/-]/g, '_');
  return [
    `<${RECALL_TAG} session_id="${session}" query_id="${query_id}" phase="${phase}">`,
    ...rows.map((row) => clipBytes(escapeTags(row), rowBytes)),
    `</${RECALL_TAG}>`,
  ].join('\n');
}

/** One line, of which a terminal shows all and obeys nothing. */
export function summaryOf(titles: string[]): string {
  const titleBytes = Math.floor(SUMMARY_BYTES / titles.length);
  return `memhub recalled: ${titles.map((title) => clipBytes(revealHidden(oneLine(title)), titleBytes)).join(' · ')}`;
}

/** Stands before a memory's text, wherever an agent is shown it. A private knowledge base's name would tell it nothing. */
export function markOf(marks: Marks = {}, age?: string): string {
  const text = [age, marksText({ ...marks, kb_name: marks.author && marks.kb_name })].filter(Boolean).join(', ');
  // Only a pair of brackets in a path, as in app/[id]/page.tsx, cannot end the mark.
  return text && `[${text.replace(/(\[[\w.-]+\])|[[\]|]/g, (_, pair = ' ') => pair)}] `;
}

export function rowOf(candidate: Candidate, marks?: Marks): string {
  const { score, uri, heading, snippet } = toHit(candidate, RECALL_SNIPPET_BYTES);
  const prefix = heading ? `[${clipBytes(heading, 160)}] ` : prefixOf(candidate.memory);
  // One line each, so that no text can pose as another row.
  const lines = snippet.split(/[\n\r\v\f\u0085\u2028\u2029]/).map((line) => line.trim());
  return `${score.toFixed(2)} | ${uri} | ${markOf(marks, oldAgeOf(candidate.memory.updated_at))}${prefix}${lines.filter(Boolean).join(' ⏎ ')}`;
}

function prefixOf(memory: Row<'memories'>): string {
  if (memory.uri === HANDOFF_URI) return `Handoff, ${ageOf(memory.updated_at)}: `;
  const addsMeaning =
    hasOwnTitle(memory) && !memory.uri.includes(slugOf(memory.title)) && !memory.text.includes(memory.title);
  return addsMeaning ? `${clipBytes(memory.title, 120)}: ` : '';
}
