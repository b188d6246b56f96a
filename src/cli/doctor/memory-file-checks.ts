import { readMemoryFiles, warningsAbout } from '../../client/git-kb/files.ts';
import { MEMORY_FOLDER } from '../../client/git-kb/folder.ts';
import type { Workspace } from '../../client/workspace.ts';
import { counted } from '../../protocol/text.ts';
import type { Check } from './check.ts';

/** None in a repository that has no memory files. */
export function memoryFileChecks({ root }: Workspace): Check[] {
  const name = 'memory files';
  const read = readMemoryFiles(root);
  const count = read.files.length;
  const good: Check = { name, status: 'ok', message: `${counted(count, 'memory', 'memories')} in ${MEMORY_FOLDER}` };
  return [
    ...(count > 0 ? [good] : []),
    ...warningsAbout(read).map((message): Check => ({ name, status: 'warn', message })),
  ];
}
