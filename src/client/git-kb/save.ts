// Saves a memory as a file of the repository.
import { attempt, escapeRegExp, union } from 'es-toolkit';
import { MemhubError } from '../../protocol/errors.ts';
import { staysInside } from '../../protocol/git-kb.ts';
import { withoutInjectedText } from '../../protocol/injected.ts';
import { MemoryDraft, type SavedMemory, type SaveStatus } from '../../protocol/memories.ts';
import { withPlainLineEnds } from '../../protocol/text.ts';
import { isNoteUri } from '../../protocol/uris.ts';
import { validate } from '../../protocol/validate.ts';
import { isIgnored } from '../git/ignored.ts';
import { workTreeAt } from '../git/layout.ts';
import { outgoing } from '../outgoing.ts';
import { userHome } from '../paths.ts';
import type { Workspace } from '../workspace.ts';
import { type MemoryFile, readMemoryFiles, toMemory } from './files.ts';
import { isOwnHome, MEMORY_FOLDER } from './folder.ts';
import type { Fields } from './format.ts';
import { createMemoryFile, updateMemoryFile } from './write.ts';

const ELSEWHERE = 'Keep it in your private knowledge base, or in one on a hub.';
const PATHS_NOTE = 'Paths of this machine are written from the top of the repository, or from ~.';

export type FileDraft = MemoryDraft & { supersedes?: string };

/** To its URI's file, else to one with the same text, else to a new one. */
export function saveFile(workspace: Workspace, draft: FileDraft, notes: string[] = []): SavedMemory {
  const root = requireRoot(workspace);
  const { fields, omissions } = fieldsOf(root, draft);
  const { files } = readMemoryFiles(root);
  const known = files.find((file) => (fields.uri ? file.note.uri === fields.uri : file.fields.text === fields.text));
  if (known) return changeFile(workspace, known, draft, notes, { addsToLists: !fields.uri });
  const created = createMemoryFile(root, { tags: [], cues: [], files: [], ...fields });
  return replyFor(workspace, created, 'created', [...notes, ...omissions]);
}

/** What the draft leaves out stays. */
export function changeFile(
  workspace: Workspace,
  file: MemoryFile,
  draft: Partial<FileDraft>,
  notes: string[] = [],
  { addsToLists = false } = {},
): SavedMemory {
  const { fields, omissions } = fieldsOf(file.root, { ...draft, text: draft.text ?? file.fields.text });
  const changed = { ...file.fields, ...fields, uri: file.fields.uri };
  for (const list of addsToLists ? (['tags', 'cues', 'files'] as const) : [])
    changed[list] = union(file.fields[list], changed[list]);
  const updated = updateMemoryFile(file, changed);
  return replyFor(workspace, updated, updated === file ? 'unchanged' : 'updated', [...notes, ...omissions]);
}

export function requireRoot({ root }: Workspace): string {
  if (!root)
    throw new MemhubError(
      'invalid_input',
      'The knowledge base "git" is a folder of a git repository, and this folder is in none.',
      'Run it in the repository.',
    );
  if (isOwnHome(root))
    throw new MemhubError(
      'invalid_input',
      "At the top of this repository, .memhub is memhub's own home, so it takes no memory files.",
      ELSEWHERE,
    );
  return root;
}

/** Only the fields that are given. */
function fieldsOf(root: string, draft: FileDraft): { fields: Partial<Fields> & { text: string }; omissions: string[] } {
  refuseWhatNoFileHolds(draft);
  const { input, notes } = outgoing(validate(MemoryDraft, draft));
  const portable = (text: string): string => withoutPath(withoutPath(text, root, '.'), userHome(), '~');
  const text = withPlainLineEnds(withoutInjectedText(input.text)).trim();
  const { uri, title, tags, cues, files } = input;
  const given = { uri, title: title && portable(title), tags, cues: cues?.map(portable), files };
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return {
    fields: { ...fields, text: portable(text) },
    omissions: portable(text) === text ? notes : [...notes, PATHS_NOTE],
  };
}

function withoutPath(text: string, folder: string, short: string): string {
  if (!/[^/:]\/?$/.test(folder)) return text;
  const path = escapeRegExp(folder).replaceAll('/', String.raw`[\\/]`);
  return text.replace(new RegExp(String.raw`(?<![\w./-])${path}(?![\w-]|\.\w)`, 'g'), short);
}

function refuseWhatNoFileHolds({ scope = 'repo', pinned, uri, supersedes, files = [] }: FileDraft): void {
  const refuse = (what: string, hint = ELSEWHERE): never => {
    throw new MemhubError('invalid_input', `A memory in the repository ${what}. Nothing was saved.`, hint);
  };
  if (scope !== 'repo')
    refuse(`holds wherever its file is checked out, and cannot have the scope ${scope}`, 'Give the scope repo.');
  if (pinned) refuse('cannot be pinned, since anyone who can commit may change it');
  if (uri && !isNoteUri(uri)) refuse(`is a plain note, and cannot have the URI ${uri}`);
  if (supersedes) refuse('cannot supersede another', 'Edit the other, or forget it.');
  const outside = files.find((file) => !staysInside(file));
  if (outside) refuse(`cannot be tied to ${outside}, which is outside it`, 'Leave that path out.');
}

export function replyFor({ place }: Workspace, file: MemoryFile, status: SaveStatus, earlier: string[]): SavedMemory {
  const notes = [...earlier, ...(status === 'unchanged' ? [] : [commitNote(file)])];
  return { ...toMemory(file, place.repo!), status, ...(notes.length > 0 && { notes }) };
}

function commitNote({ root, path }: MemoryFile): string {
  const [, ignored] = attempt(() => isIgnored(workTreeAt(root)!, `${root}/${path}`));
  return ignored
    ? `git ignores ${path}. To share it, stop ignoring ${MEMORY_FOLDER}, and commit it.`
    : `Commit ${path} to share it.`;
}
