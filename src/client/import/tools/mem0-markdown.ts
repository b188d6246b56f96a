// The file that the `export` skill of mem0's plugin writes: front matter and a text for each memory.
import { withPlainLineEnds } from '../../../protocol/text.ts';
import type { Table } from '../../../system/config-files/format.ts';

/** A rule within a memory's text has no `id` after it. */
const FRONT_MATTER = /^---[ \t]*\n(id:.*\n(?:\w+:.*\n){1,20})---[ \t]*$/m;
const START = /^\s*---\s+id:[^]{0,1000}?\sconfidence:[^]{0,10000}?\scategories:/;

/** The memories as mem0's API gives them, if the text is such a file. */
export function fromMem0Markdown(text: string): Table[] | undefined {
  if (!START.test(text)) return undefined;
  const [, ...parts] = withPlainLineEnds(text).split(FRONT_MATTER);
  const memories: Table[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const fields = [...parts[index]!.matchAll(/^(\w+):(.*)$/gm)].map(([, key, value]) => [key, value!.trim()]);
    const { id, created_at, categories, ...metadata } = Object.fromEntries(
      fields.filter(([, value]) => value !== '""'),
    );
    memories.push({ id, created_at, categories, metadata, memory: parts[index + 1] });
  }
  return memories;
}
