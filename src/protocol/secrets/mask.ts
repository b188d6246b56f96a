// Every repeat in this folder's patterns is bounded or anchored to the start of a run, so masking takes linear time.
import { runToEnd, type Steps } from '../steps.ts';
import { NAMED_VALUES } from './named.ts';
import { POSITIONS } from './positions.ts';
import { findByRule, type Span } from './rule.ts';
import { MASK } from './shapes.ts';
import { findTokens } from './tokens.ts';

const RULES = [...POSITIONS, NAMED_VALUES];
/** One pass finds the rules that can match, so an ordinary prompt compiles none of them. */
const CUES = new RegExp([...new Set(RULES.flatMap(({ cues }) => cues))].join('|').replaceAll('(', '\\('), 'gi');

/** Where the credentials and the `known` values are: in order, and with no overlap. */
export function findSecrets(text: string, known: string[] = []): Span[] {
  return runToEnd(secretsIn(text, known));
}

/** One pass over the text is one step. */
function* secretsIn(text: string, known: string[]): Steps<Span[]> {
  const seen = new Set(text.match(CUES)?.map((cue) => cue.toLowerCase()));
  yield;
  let found = findTokens(text);
  for (const rule of RULES) {
    if (!rule.cues.some((cue) => seen.has(cue))) continue;
    yield;
    found = found.concat(findByRule(text, rule));
  }
  found = found.concat(known.flatMap((value) => findValue(text, value)));
  const merged: Span[] = [];
  for (const span of found.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}

function findValue(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(value); value && start >= 0; start = text.indexOf(value, start + value.length))
    spans.push({ start, end: start + value.length });
  return spans;
}

/** Replaces credentials with a mark. Masking twice changes nothing more. */
export function maskSecrets(text: string): string {
  return runToEnd(maskInSteps(text));
}

export function* maskInSteps(text: string): Steps<string> {
  let [masked, from] = ['', 0];
  for (const { start, end } of yield* secretsIn(text, [])) {
    masked += text.slice(from, start) + MASK;
    from = end;
  }
  return masked + text.slice(from);
}

/** Enough of a key to tell it from another. */
export function previewKey(key: string): string {
  return key.length < 20 ? '…' : `${key.slice(0, 6)}…${key.slice(-4)}`;
}
