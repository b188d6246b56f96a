// Brings one hub up to date with a list of transcripts.
import type { Transcript, TranscriptEvent } from '../../../agents/transcripts/transcript.ts';
import { displayPath, userHome } from '../../../client/paths.ts';
import { isPaused } from '../../../client/pause.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { maskSecrets } from '../../../protocol/secrets/mask.ts';
import { counted } from '../../../protocol/text.ts';
import { switchToLowMemory } from '../../../system/low-memory.ts';
import type { Outcome, SyncRun } from '../connector.ts';
import { type Reading, readSession, type Source } from './drafts.ts';
import { type Position, Positions } from './positions.ts';
import { Projects } from './projects.ts';
import { type Receipt, Sender } from './sender.ts';

const CHECKPOINT_MS = 5000;
const LARGE_IMPORT_BYTES = 20e6;

export class Importer {
  private readonly positions: Positions;
  private readonly sender: Sender;
  private readonly projects: Projects;
  /** For the second pass: sessions whose folder is lost, and those whose earlier turns the hub lacks. */
  private readonly deferred: Source[] = [];
  private isLastPass = false;
  private bytesRead = 0;
  private savedAt = performance.now();

  constructor(private readonly run: SyncRun) {
    this.positions = new Positions(run);
    this.sender = new Sender(run.hub, !run.isScheduled);
    const roots = [
      run.firstFolder,
      ...this.positions.all().map(({ project }) => project?.place.checkout && project.root),
    ];
    this.projects = new Projects(new Set(roots.filter((root) => root !== undefined)));
  }

  async importAll(sources: Source[]): Promise<void> {
    try {
      await this.importEach(sources);
      this.isLastPass = true;
      this.projects.lookAgain();
      await this.importEach(this.deferred);
    } finally {
      await this.positions.save();
    }
  }

  private async importEach(sources: Source[]): Promise<void> {
    for (const source of sources) {
      await this.importOne(source).catch(async (error) => {
        // Unless it is the hub that failed or the user who stopped, one bad transcript stops no other.
        await this.sender.flush();
        this.run.throwIfCancelled();
        this.report(source, { status: 'failed', reason: messageOf(error) });
      });
      if (performance.now() - this.savedAt < CHECKPOINT_MS) continue;
      await this.positions.save();
      this.savedAt = performance.now();
    }
    await this.sender.flush();
  }

  private async importOne(source: Source): Promise<void> {
    const { run, sender, positions, projects } = this;
    const { transcript, key } = source;
    const known = positions.get(key);
    if (!run.full && (known?.stamp === transcript.stamp || known?.isForgotten))
      return this.report(source, { status: 'unchanged' });
    run.throwIfCancelled();
    const position = known && !run.full ? await continued(known, transcript) : await started(transcript, known);
    const { kind, isEnabled, place } = await projects.at(position.cwd, position.remote);
    if (kind === 'lost' && !position.project && !this.isLastPass) return void this.deferred.push(source);
    if (!isEnabled || isPaused(kind === 'lost' ? (position.project?.place ?? place) : place)) {
      if (!known) positions.set(key, position);
      return this.report(source, { status: 'skipped', reason: 'memhub is paused or switched off in its folder.' });
    }
    const wasSmall = this.bytesRead < LARGE_IMPORT_BYTES;
    this.bytesRead += transcript.bytes - (position.last?.offset ?? 0);
    if (wasSmall && this.bytesRead >= LARGE_IMPORT_BYTES) await switchToLowMemory();
    const receipts: Receipt[] = [];
    const reading = await readSession(source, position, {
      projects,
      signal: run.signal,
      send: (draft) => sender.add(draft, (receipt) => receipts.push(receipt)),
    });
    sender.after(() => this.settle(source, reading, receipts));
  }

  private settle(source: Source, { position, skippedRecords }: Reading, receipts: Receipt[]): void {
    const refusal = receipts.find((receipt) => receipt instanceof Error);
    if (refusal) return this.report(source, { status: 'failed', reason: refusal.message });
    if (receipts.includes('incomplete')) {
      this.positions.set(source.key, { ...position, stamp: '', last: undefined });
      return this.isLastPass ? this.report(source, { status: 'pending' }) : void this.deferred.push(source);
    }
    this.positions.set(source.key, { ...position, isForgotten: receipts.includes('forgotten') || undefined });
    const status = (['created', 'updated'] as const).find((each) => receipts.includes(each)) ?? 'unchanged';
    const reason = skippedRecords > 0 ? `${counted(skippedRecords, 'record')} could not be read.` : undefined;
    this.report(source, { status, reason, skipped_records: skippedRecords });
  }

  private report({ transcript }: Source, outcome: Omit<Outcome, 'source'>): void {
    this.run.report({ source: displayPath(transcript.source), ...outcome });
  }
}

async function started(transcript: Transcript, known?: Position): Promise<Position> {
  const { cwd = userHome(), remote } = (await firstOf(transcript.read(), (event) => Boolean(event.cwd))) ?? {};
  return { stamp: '', bytes: 0, cwd, remote: remote && maskSecrets(remote), project: known?.project };
}

/** From the start, if the transcript was rewritten or has no prompt to go on from. */
async function continued(known: Position, transcript: Transcript): Promise<Position> {
  const { last, bytes, stamp } = known;
  if (!last && !stamp) return known;
  if (!last || transcript.bytes < bytes) return started(transcript, known);
  const first = await firstOf(transcript.read(last.offset), ({ kind }) => kind !== 'setting');
  const isSame = first?.kind === 'prompt' && first.offset === last.offset;
  return isSame && (!first.at || Date.parse(first.at) === Date.parse(last.setting.at ?? ''))
    ? known
    : started(transcript, known);
}

async function firstOf(
  events: AsyncIterable<TranscriptEvent>,
  isWanted: (event: TranscriptEvent) => boolean,
): Promise<TranscriptEvent | undefined> {
  for await (const event of events) if (isWanted(event)) return event;
  return undefined;
}
