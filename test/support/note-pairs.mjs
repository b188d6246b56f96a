// The model-labelled pairs of test/fixtures/updates.
import { readFileSync } from 'node:fs';

/** Each has a `label` (replaces, repeats or holds), a `kind`, and the `older` and `newer` texts. */
export function notePairs(part) {
  const text = readFileSync(new URL(`../fixtures/updates/${part}.txt`, import.meta.url), 'utf8');
  return text
    .split(/^# /m)
    .slice(1)
    .flatMap((section) => {
      const [heading, ...lines] = section.trim().split('\n');
      const [label, kind] = heading.split(': ');
      return lines.map((line) => line.split(' => ')).map(([older, newer]) => ({ label, kind, older, newer }));
    });
}
