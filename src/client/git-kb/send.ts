// Sends the hub those memory files that it lacks. Only they are parsed.
import { attempt, uniq } from 'es-toolkit';
import { GIT_NOTES_PER_REQUEST, type GitFolder } from '../../protocol/git-kb.ts';
import { VERSION } from '../../protocol/version.ts';
import { sha256 } from '../../system/hash.ts';
import type { HubClient } from '../hub-client.ts';
import { type Entry, listMemoryFolder, readMemoryFile } from './folder.ts';
import { parseMemoryFile } from './format.ts';

/** Every hook waits while the hub indexes a batch, or while the Runtime parses one. */
const BATCH = { bytes: 64 * 1024, parseMs: 100 };
const FIRST_BATCH = 10;
const [COMPARED_CHARS, COMPARED_WORDS] = [2000, 40];

interface Sending {
  /** On the clock of `performance.now()`. No batch starts after it. */
  deadline: number;
  onListed(): void;
  idOf(root: string): string;
  prompt?: string;
}

type Read = Entry & { bytes: Buffer; hash: string };

export async function sendFiles(
  hub: HubClient,
  folder: Omit<GitFolder, 'hashes' | 'files'>,
  entries: Entry[],
  { deadline, onListed, idOf, prompt = '' }: Sending,
): Promise<void> {
  const read = new Map(entries.flatMap((entry) => readEntry(folder, entry) ?? []).map((file) => [file.hash, file]));
  const hashes = [...read.keys()];
  const listed = await hub.call('setGitFolder', { ...folder, hashes, files: [] });
  onListed();
  let missing = likeliestFirst(
    listed.missing.flatMap((hash) => read.get(hash) ?? []),
    prompt,
  );
  for (let count = FIRST_BATCH; missing.length > 0 && count > 0 && performance.now() < deadline;) {
    const start = performance.now();
    const files = firstBatchOf(missing.slice(0, count));
    const lacking = new Set((await hub.call('setGitFolder', { ...folder, hashes, files })).missing);
    missing = missing.slice(files.length).filter(({ hash }) => lacking.has(hash));
    // The hook's own request waits behind a batch, so on a slow machine only what fits in the time left is sent.
    const fitting = (files.length * (deadline - performance.now())) / (performance.now() - start);
    count = Math.min(GIT_NOTES_PER_REQUEST, Math.floor(fitting));
  }
  for (const { id, root } of listed.others)
    if (performance.now() < deadline && id === idOf(root) && !listMemoryFolder(root))
      await hub.call('dropGitFolder', { id });
}

/** A later version may read the same bytes differently. */
function readEntry({ root, repo }: Pick<GitFolder, 'root' | 'repo'>, entry: Entry): Read | undefined {
  const [, bytes] = attempt(() => readMemoryFile(root, entry.path));
  if (!bytes) return undefined;
  const hash = sha256(Buffer.concat([Buffer.from(`${VERSION}\0${repo}\0${entry.path}\0`), bytes])).slice(0, 32);
  return { ...entry, bytes, hash };
}

/** A hook may not have time for all, so those that share the most of its prompt's rarer words go first. */
function likeliestFirst(files: Read[], prompt: string): Read[] {
  const words = uniq(
    prompt
      .slice(0, COMPARED_CHARS)
      .toLowerCase()
      .match(/\p{sc=Han}{2}|[a-z\d]{4,6}/gu) ?? [],
  );
  const texts = files.map(({ bytes }) => bytes.toString('utf8', 0, COMPARED_CHARS).toLowerCase());
  const scores = new Map<Read, number>();
  for (const word of words.slice(0, COMPARED_WORDS)) {
    const holders = files.filter((_, index) => texts[index]!.includes(word));
    for (const file of holders) scores.set(file, (scores.get(file) ?? 0) + 1 / holders.length);
  }
  return files.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

/** A bad file is sent without a note, so that it is not asked for again. */
function firstBatchOf(missing: Read[]): GitFolder['files'] {
  const batch: GitFolder['files'] = [];
  const end = performance.now() + BATCH.parseMs;
  let size = 0;
  for (const { path, stats, bytes, hash } of missing) {
    const [, parsed] = attempt(() => parseMemoryFile(path, bytes));
    const changed_at = new Date(Math.min(Math.max(0, stats.mtimeMs), Date.now())).toISOString();
    batch.push({ hash, changed_at, note: parsed?.note });
    if ((size += bytes.length) > BATCH.bytes || performance.now() > end) break;
  }
  return batch;
}
