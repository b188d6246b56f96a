import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { SLOW } from '../../client/hub-client.ts';
import { keepsCues, NO_CUES_NOTE } from '../../client/hub-version.ts';
import { inBatches, type NumberedRow, parseRows } from '../../client/import-file.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { CUES_CUT_NOTE, fitCues } from '../../protocol/cues.ts';
import { describeError, type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { counted } from '../../protocol/text.ts';
import { decodeText } from '../../system/encodings.ts';
import { defineCommand } from '../command.ts';
import { KB, SCOPE } from '../options.ts';
import { lines, MARKS } from '../style.ts';
import { readStdin } from '../stdin.ts';
import { showProgress } from '../terminal.ts';

const MAX_FILE_BYTES = 500 * 1024 * 1024;
const SHOWN_ERRORS = 20;
const SENDING_MS = 5;

export const command = defineCommand({
  purpose:
    'Read memories from JSON Lines: {"text", "uri"?, "title"?, "tags"?, "cues"?, "files"?, "pinned"?, "created_at"?, …}. Running it again is safe.',
  args: {
    file: { type: 'positional', required: true, description: 'A file of up to 500 MB, or - for standard input' },
    scope: { ...SCOPE.scope, description: 'For rows without one (default: repo; in the home folder, global)' },
    ...KB,
  },
  examples: ['memhub import memories.jsonl', 'memhub export --store ~/old-store | memhub import -'],
  async run({ args: { file, scope, kb }, drainedWorkspace }) {
    const {
      lines: total,
      rows,
      errors,
    } = parseRows(file === '-' ? await readStdin(MAX_FILE_BYTES) : readFile(resolveUserPath(file)));
    const { hub, place } = await drainedWorkspace();
    const counts = { created: 0, updated: 0, unchanged: 0 };
    let [hasCues, isCut] = [false, false];
    const batches = inBatches(rows);
    for (let [batch, done] = [batches.next().value, 0]; batch;) {
      showProgress(`Importing… ${done} of ${total}`);
      const sent: NumberedRow[] = batch;
      hasCues ||= sent.some(({ row }) => row.cues?.length);
      isCut ||= sent.some(({ row }) => row.cues && fitCues(row.cues).isCut);
      const [result, next] = await Promise.all([
        hub.call('importMemories', { rows: sent.map(({ row }) => row), scope, kb, ...place }, SLOW).catch((cause) => {
          const { code, message, hint } = describeError(cause);
          const progress = `${done} of ${total} lines were read. Run the import again for the rest.`;
          throw done === 0 ? cause : new MemhubError(code, message, lines(hint, progress));
        }),
        // Parse the next batch while the hub works on this one, but let the request go out first.
        sleep(SENDING_MS).then(() => batches.next().value),
      ]);
      for (const status of ['created', 'updated', 'unchanged'] as const) counts[status] += result[status];
      errors.push(...result.errors.map(({ index, message }) => ({ line: sent[index]?.line ?? 0, message })));
      [batch, done] = [next, sent.at(-1)!.line];
    }
    const notes = [isCut && CUES_CUT_NOTE, hasCues && !keepsCues(await hub.call('health', {})) && NO_CUES_NOTE].filter(
      (note) => typeof note === 'string',
    );
    errors.sort((a, b) => a.line - b.line);
    const error: ErrorDetail | undefined = errors[0] && {
      code: 'invalid_input',
      message: `${counted(errors.length, 'row')} could not be imported; line ${errors[0].line}: ${errors[0].message}`,
      hint: 'Correct those lines and run the import again.',
    };
    return {
      ...counts,
      failed: errors.length,
      ...(notes.length > 0 && { notes }),
      ...(error && { ok: false, error, errors }),
    };
  },
  text: ({ created, updated, unchanged, failed, errors = [], notes = [] }) =>
    lines(
      `${failed > 0 ? MARKS.fail : MARKS.ok} ${created} created, ${updated} updated, ${unchanged} unchanged, ${failed} failed`,
      ...errors.slice(0, SHOWN_ERRORS).map(({ line, message }) => `  line ${line}: ${message}`),
      failed > SHOWN_ERRORS && `  and ${failed - SHOWN_ERRORS} more; --json lists them all`,
      ...notes,
    ),
});

function readFile(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw new MemhubError(
      'not_found',
      `${file} is ${stats ? 'a folder' : 'missing'}.`,
      'Give the path of a JSON Lines file.',
    );
  if (stats.size > MAX_FILE_BYTES)
    throw new MemhubError('too_large', `${file} is over the limit of 500 MB.`, 'Split it between lines.');
  return decodeText(readFileSync(file), file);
}
