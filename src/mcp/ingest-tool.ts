import { existsSync } from 'node:fs';
import { resolve } from 'pathe';
import * as z from 'zod';
import { ingestFiles, ingestText } from '../client/ingest/ingest.ts';
import { isIgnoredByGit, withSlash } from '../client/ingest/walk.ts';
import type { Workspace } from '../client/workspace.ts';
import { MemhubError } from '../protocol/errors.ts';
import { MemoryDraft, Text } from '../protocol/memories.ts';
import { realPath } from '../system/files.ts';
import { ADDS, tool, withoutText } from './tool.ts';

const NAMED_FILES = 20;

export const ingestTool = tool({
  name: 'ingest',
  description: 'Store a longer result or document, searched by passage. Give text, or a path.',
  input: MemoryDraft.pick({ title: true, tags: true, scope: true, kb: true }).extend({
    text: Text.optional().describe('Markdown'),
    path: z.string().min(1).optional().describe('A file or folder in this project'),
    recursive: z.boolean().optional(),
    archive: z.boolean().optional().describe('The user asked to archive it'),
  }),
  annotations: ADDS,
  async run({ text, path, recursive, archive, ...common }, workspace, agent) {
    const origin = archive ? 'archive' : agent;
    if (text && !path) return withoutText(await ingestText(workspace, { ...common, text, origin }));
    if (!path || text) throw new MemhubError('invalid_input', 'Give either text or path.');
    const { files, ...report } = await ingestFiles(workspace, {
      ...common,
      path: allowedPath(path, workspace),
      recursive,
      origin,
    });
    return {
      ...report,
      files: files.filter(({ reason }) => reason || files.length <= NAMED_FILES).slice(0, NAMED_FILES),
    };
  },
});

/**
 * This server runs outside the agent's sandbox and without approval, so it must not be able to read arbitrary files.
 */
function allowedPath(typed: string, { root, cwd }: Workspace): string {
  const path = realPath(resolve(cwd, typed));
  const isInside = withSlash(path).startsWith(withSlash(root ?? realPath(cwd)));
  if (isInside && !existsSync(path)) throw new MemhubError('not_found', `${path} is missing.`);
  if (isInside && !withSlash(path).includes('/.git/') && !isIgnoredByGit(path)) return path;
  throw new MemhubError(
    'forbidden',
    `${typed} is outside this project, or ignored by git.`,
    'The user can run `memhub ingest` on it.',
  );
}
