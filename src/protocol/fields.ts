// Pieces that several schemas share.
import * as z from 'zod';
import { MemhubError } from './errors.ts';
import { plainIssue } from './plain-issues.ts';

// For every schema, since the MCP library checks a tool's arguments itself.
// Compiling a schema takes longer than all that a command checks with it.
z.config({ customError: plainIssue, jitless: true });

export const Scope = z.enum(['global', 'repo', 'branch']);
export type Scope = z.infer<typeof Scope>;

export const Name = z.string().trim().min(1).max(200);
const RepoKey = z.string().min(1).max(5000);

/** Names a memhub home on a machine, whatever key or node key its Runtime has. */
export const Machine = Name.describe("Names the caller's machine, as its Runtime does");

export const CaptureMode = z.enum(['off', 'raw-with-retention']);

export const MAX_REPO_PATH = 1000;
export const RepoPath = z.string().min(1).max(MAX_REPO_PATH);

export const MAX_RELATED = 20;
const RepoKeys = z.array(RepoKey).max(MAX_RELATED);

/** The caller's project and branch. The client fills them in from the working folder. */
export const Place = z.object({
  repo: RepoKey.optional().describe('The normalised remote, such as example.com/acme/shop; else folder:PATH'),
  branch: z.string().min(1).max(500).optional(),
  project: Name.optional().describe('A short name for the repository, used in generated URIs'),
  checkout: RepoKey.optional().describe("Names the repository's common git folder on the caller's machine"),
  checkout_created: z.string().max(40).optional().describe('Tells this checkout from an earlier one at the same path'),
  aliases: RepoKeys.optional().describe("Other names of the repository, such as a fork's own remote"),
  parents: RepoKeys.optional().describe('Projects whose memories and rules apply here too, such as a superproject'),
  folder: RepoPath.optional().describe("The caller's working folder, from the repository's top"),
  package: RepoPath.optional().describe('In a monorepo, the folder of the package in hand, such as packages/api'),
  git_folder: Name.optional().describe("Names the working tree's memory files, which this read then sees too"),
  git_state: Name.optional().describe('Their state. The answer is 412 if the copies on the hub are of another'),
  is_home: z
    .boolean()
    .optional()
    .describe('The caller is in the home folder, or its repository is that folder, so the default scope is global'),
});
export type Place = z.infer<typeof Place>;

export function requireRepo({ repo }: Place, purpose: string): string {
  if (repo) return repo;
  throw new MemhubError(
    'invalid_input',
    `${purpose} needs a project, and the home folder is none.`,
    "Run it in the project's folder.",
  );
}

export const Paging = z.object({
  limit: z.int().min(1).max(1000).default(50),
  cursor: z.string().max(500).optional().describe('The next_cursor of the previous page'),
});
export type Paging = z.infer<typeof Paging>;

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item): z.ZodType<Page<z.output<Item>>> {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

export const Time = z.iso.datetime({ offset: true, error: 'must be an ISO 8601 time, such as 2026-03-31T09:30:00Z' });

export const Nothing = z.object({});
export const ById = z.object({ id: Name });
export const Ok = z.object({ ok: z.boolean() });

export const WithQuotes = z.object({
  with_quotes: z
    .boolean()
    .optional()
    .describe('After a purge, return `quotes`, so that the caller can clear its own files'),
});
export const Purged = z.object({
  quotes: z.array(z.string()).optional().describe('The words and phrases that give the purged text away'),
});

export const BackupsLeft = z.object({
  backups: z.array(z.string()).optional().describe("The store's backups that may still hold what was erased"),
});
export const Cleared = BackupsLeft.extend({ erased: z.int() });
export type Cleared = z.infer<typeof Cleared>;

/** An API call that says nothing of where it comes from. It sees what was saved outside any repository. */
export function isPlaceless({ repo, is_home }: Place): boolean {
  return !repo && !is_home;
}

/** As a project's identity: a folder with no git. A repository with no remote is known by its `.git`. */
export function isPlainFolder(repo: string): boolean {
  return repo.startsWith('folder:') && !repo.endsWith('.git');
}
