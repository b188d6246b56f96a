// Memories that are files in a repository. The client reads them, and the hub holds copies to search.
import * as z from 'zod';
import { ById, Name, Ok, Place, RepoPath, Time } from './fields.ts';
import { LIMITS } from './limits.ts';
import { MemoryDraft, Text } from './memories.ts';
import { forUsers } from './route.ts';
import { isNoteUri } from './uris.ts';

export const GIT_NOTES_PER_REQUEST = 100;

const { uri, title, tags } = MemoryDraft.shape;

/** All that a file can say. It has no way to name a pin, a scope, a knowledge base or another memory. */
export const GitNote = z.object({
  path: z.string().min(1).max(200).describe("From the repository's top"),
  uri: uri.unwrap().refine(isNoteUri, 'must be that of a plain note, not of a standing order, handoff or skill'),
  title: title.unwrap(),
  text: Text.max(2 * LIMITS.gitFileBytes),
  tags: tags.unwrap(),
  cues: z.array(z.string()).max(LIMITS.cues),
  files: z.array(RepoPath.refine(staysInside, 'must be a path inside the repository')).max(LIMITS.tiedFiles),
});
export type GitNote = z.infer<typeof GitNote>;

export function staysInside(path: string): boolean {
  return !/^(?:[\\/~]|[a-z]:|[a-z][\w+.-]+:\/\/)|(?:^|[\\/{,])\.\.(?:$|[\\/},])/i.test(path.trim());
}

const Hash = Name.describe("Of a file's repository, path and bytes");

const GitFolder = Place.required({ repo: true, git_folder: true, git_state: true }).extend({
  root: z.string().max(5000).describe("The top of the working tree, on the caller's machine"),
  hashes: z.array(Hash).max(LIMITS.gitFiles).describe('One for each file that the folder has now'),
  files: z
    .array(z.object({ hash: Hash, changed_at: Time, note: GitNote.optional().describe('A bad file has none') }))
    .max(GIT_NOTES_PER_REQUEST)
    .describe('Some of those that the hub lacks'),
});
export type GitFolder = z.infer<typeof GitFolder>;

const GitFolderReply = z.object({
  missing: z.array(Hash),
  others: z.array(z.object({ id: Name, root: z.string() })).describe("The caller's other folders"),
});

// prettier-ignore
export const GIT_KB_ROUTES = {
  setGitFolder: forUsers('POST /git-folders', 'Say which memory files a working tree has, and send some of them', GitFolder, GitFolderReply),
  dropGitFolder: forUsers('DELETE /git-folders/:id', "Drop the copies of a working tree's memory files", ById, Ok),
};
