// Keeps the hub's copies of a working tree's memory files true. A read names the folder's state; only if the hub knows
// another are the files read and sent, and the read repeated.
import { randomUUID } from 'node:crypto';
import { MemhubError } from '../../protocol/errors.ts';
import type { Place } from '../../protocol/fields.ts';
import type { HookEvent } from '../../protocol/hook-events.ts';
import type { RouteInput, RouteName, RouteOutput } from '../../protocol/routes.ts';
import { VERSION } from '../../protocol/version.ts';
import { fingerprint } from '../../system/hash.ts';
import { within } from '../../system/time.ts';
import { type CallOptions, HubClient } from '../hub-client.ts';
import { machineId } from '../machine.ts';
import type { Target } from '../target.ts';
import { type Entry, listMemoryFolder } from './folder.ts';

/** Only these see the files. So no save, import or sync can touch their copies. */
// prettier-ignore
const READS: RouteName[] = [
  'dispatch', 'search', 'previewRecall', 'previewBoot', 'listMemories', 'getMemory', 'query', 'synthesize',
  'getEntity', 'listRelations', 'listTopics', 'listGaps', 'giveFeedback', 'correctRecall', 'correctRecall', 'overview', 'stats',
];
const WITHOUT_RECALL = ['stop', 'session_end'];
/** A hook sends files for this share of the time that it has left. The next hook goes on from there. */
const SHARE_OF_HOOK = 0.5;
/** With less, as after a hub's slow start, it does without the files. */
const MIN_SENDING_MS = 120;
/** Some disks keep whole seconds, so a file that was just written can change again with the same times. */
const SETTLED_MS = 2000;

export interface WorkingTree {
  root: string;
  place: Place;
  /** Paused or switched off: no file is sent. */
  isOff(): boolean;
}

export class MirroringClient extends HubClient {
  constructor(
    target: Target,
    timeoutMs: number,
    private readonly tree: WorkingTree,
  ) {
    super(target, timeoutMs);
  }

  override async call<Name extends RouteName>(
    name: Name,
    input: RouteInput<Name>,
    options?: CallOptions,
  ): Promise<RouteOutput<Name>> {
    const { root, place, isOff } = this.tree;
    const { repo, type = '', prompt } = input as Partial<HookEvent>;
    const isRead = READS.includes(name) && repo === place.repo && !WITHOUT_RECALL.includes(type);
    const entries = isRead && listMemoryFolder(root)?.entries;
    if (!repo || !entries || isOff()) return super.call(name, input, options);

    const folder = { git_folder: folderIdOf(root), git_state: stateOf(repo, entries) };
    try {
      return await super.call(name, { ...input, ...folder }, options);
    } catch (error) {
      if (!(error instanceof MemhubError && error.code === 'git_outdated')) throw error;
    }
    const budgetMs = SHARE_OF_HOOK * ((options?.deadline ?? Infinity) - performance.now());
    if (budgetMs < MIN_SENDING_MS) return super.call(name, input, options);
    const { sendFiles } = await import('./send.ts');
    // Until the hub has the list of files, its copies may be of deleted ones.
    let isListed = false;
    const sending = sendFiles(this, { ...place, ...folder, repo, root }, entries, {
      deadline: performance.now() + budgetMs,
      onListed: () => (isListed = true),
      idOf: folderIdOf,
      prompt,
    });
    // A fault here must not cost a hook the user's other memories, or a rule.
    await (options?.deadline
      ? within(
          budgetMs,
          sending.catch(() => {}),
        )
      : sending);
    return super.call(name, isListed ? { ...input, git_folder: folder.git_folder } : input, options);
  }
}

function folderIdOf(root: string): string {
  return fingerprint(`${machineId()}\n${root}`);
}

/** Changes whenever a file does, without reading one. */
function stateOf(repo: string, entries: Entry[]): string {
  const time = Date.now();
  if (entries.some(({ stats }) => Math.abs(time - stats.ctimeMs) < SETTLED_MS)) return randomUUID();
  const times = new Float64Array(entries.flatMap(({ stats }) => [stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino]));
  const names = entries.map(({ path }) => path).join('\0');
  return fingerprint([VERSION, repo, names, Buffer.from(times.buffer).toString('latin1')].join('\0'));
}
