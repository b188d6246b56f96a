// As many bytes of Claude Code transcripts as wanted: copies of real ones, or generated in their proportions.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assistant, edit, linesOf, shell, tool, user } from '../../support/claude-records.mjs';

/** In 210 public sessions: about 1 MB, 5 turns, 60 tool calls and 230 progress records each. */
const EACH = { turns: 5, rounds: 4, progress: 12 };

/** Yields the text of one transcript after another, for ever. */
export function* realTranscripts(folder, cwd) {
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
  if (files.length === 0) throw new Error(`${folder} holds no .jsonl file.`);
  for (;;)
    for (const file of files.toSorted()) {
      const text = readFileSync(join(folder, file), 'utf8');
      const [, first] = /"cwd":"([^"]+)"/.exec(text) ?? [];
      yield first ? text.replaceAll(first, cwd) : text;
    }
}

/** What is kept of them is 1.5% of their bytes. */
export function* generatedTranscripts(memories, cwd) {
  let next = 0;
  const prose = (chars) => {
    let text = '';
    while (text.length < chars) text += `${memories[next++ % memories.length].text}\n`;
    return text.slice(0, chars);
  };
  const envelope = { cwd, parentUuid: 'p'.repeat(36), uuid: 'u'.repeat(36), sessionId: 's'.repeat(36) };
  const round = () => {
    const [file_path, content, output] = [`${cwd}/src/part${next % 500}.ts`, prose(7000), prose(2000)];
    return [
      assistant([{ type: 'thinking', thinking: prose(2000), signature: 'x'.repeat(2500) }]),
      assistant(prose(330)),
      ...tool('Read', { file_path }, content, { file: { content } }),
      ...edit(file_path).map((record) => ({ ...record, toolUseResult: { originalFile: content } })),
      ...shell('npm test 2>&1 | tail -40', next % 20 ? output : `${output}\nTypeError: ${prose(60)}`),
      ...Array.from({ length: EACH.progress }, () => ({ type: 'progress', data: { output: prose(1300) } })),
    ];
  };
  const turn = () => [user(prose(250)), ...Array.from({ length: EACH.rounds }, round).flat(), assistant(prose(1400))];
  for (;;) yield linesOf(Array.from({ length: EACH.turns }, turn), envelope);
}
