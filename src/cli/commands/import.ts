import { setTimeout as sleep } from 'node:timers/promises';
import { SLOW } from '../../client/hub-client.ts';
import { keepsCues, NO_CUES_NOTE } from '../../client/hub-version.ts';
import { convertExport } from '../../client/import/convert.ts';
import { readImportFile, readImportStdin } from '../../client/import/file.ts';
import { recogniseExport } from '../../client/import/recognise.ts';
import { inBatches, type LineError, type NumberedRow, parseRows } from '../../client/import/rows.ts';
import { allItems } from '../../client/pages.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { CUES_CUT_NOTE, fitCues } from '../../protocol/cues.ts';
import { describeError, type ErrorDetail, MemhubError } from '../../protocol/errors.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { KB, SCOPE } from '../options.ts';
import { usageError } from '../parse.ts';
import { lines, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';
import { describeExport } from '../text/tool-export.ts';

const SHOWN_ERRORS = 20;
const SENDING_MS = 5;

export const command = defineCommand({
  purpose:
    'Read memories from JSON Lines: {"text", "uri"?, "title"?, "tags"?, "cues"?, "files"?, "pinned"?, "created_at"?, …}. It also recognises the exports of mem0, engram, claude-mem, mcp-memory-service and the MCP reference memory server. Running it again is safe.',
  args: {
    file: { type: 'positional', required: true, description: 'A file of up to 500 MB, or - for standard input' },
    scope: { ...SCOPE.scope, description: 'For rows without one (default: repo; in the home folder, global)' },
    project: {
      type: 'string',
      valueHint: 'NAME',
      description: "Of another tool's export, take only this project, into the current one; may be repeated",
    },
    ...KB,
  },
  examples: [
    'memhub import memories.jsonl',
    'memhub import engram-export.json --project shop',
    'memhub export --store ~/old-store | memhub import -',
  ],
  async run({ args: { file, scope, kb }, values, drainedWorkspace }) {
    const text = await (file === '-' ? readImportStdin() : readImportFile(resolveUserPath(file)));
    const [foreign, projects] = [recogniseExport(text), values('project')];
    if (!foreign && projects.length > 0)
      throw usageError("--project is for another tool's export, and this file is none.", 'Leave it out.');
    const { hub, place, root } = await drainedWorkspace();
    const converted =
      foreign &&
      convertExport(
        foreign,
        { place, root },
        { projects, scope },
        await allItems((page) => hub.call('listMemories', { deleted: true, all: true, ...place, ...page }, SLOW)),
      );
    const { lines: total, rows, errors } = converted ?? parseRows(text);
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
      for (const { index, message } of result.errors)
        errors.push({ line: sent[index]?.line ?? 0, ...(foreign && { uri: sent[index]?.row.uri }), message });
      [batch, done] = [next, sent.at(-1)!.line];
    }
    const notes = [isCut && CUES_CUT_NOTE, hasCues && !keepsCues(await hub.call('health', {})) && NO_CUES_NOTE].filter(
      (note) => typeof note === 'string',
    );
    errors.sort((a, b) => a.line - b.line);
    const error: ErrorDetail | undefined = errors[0] && {
      code: 'invalid_input',
      message: `${counted(errors.length, 'row')} could not be imported; ${describeFailure(errors[0])}`,
      hint: 'Correct those lines and run the import again.',
    };
    return {
      ...counts,
      failed: errors.length,
      ...converted?.report,
      ...(notes.length > 0 && { notes }),
      ...(error && { ok: false, error, errors }),
    };
  },
  text: ({ created, updated, unchanged, failed, errors = [], notes = [], source, projects = [], left_out = {} }) =>
    lines(
      `${failed > 0 ? MARKS.fail : MARKS.ok} ${created} created, ${updated} updated, ${unchanged} unchanged, ${failed} failed`,
      ...errors.slice(0, SHOWN_ERRORS).map((error) => `  ${describeFailure(error)}`),
      failed > SHOWN_ERRORS && `  and ${failed - SHOWN_ERRORS} more; --json lists them all`,
      ...(source ? describeExport({ source, projects, left_out }) : []),
      ...notes,
    ),
});

function describeFailure({ line, uri, message }: LineError): string {
  return `${uri ?? `line ${line}`}: ${message}`;
}
