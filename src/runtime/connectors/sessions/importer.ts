// Brings one hub up to date with a list of transcripts.
import { displayPath } from '../../../client/paths.ts';
import type { SavedSession } from '../../../protocol/history.ts';
import { counted } from '../../../protocol/text.ts';
import type { SyncRun } from '../connector.ts';
import { readSession, type Source } from './drafts.ts';
import { Positions } from './positions.ts';
import { Projects } from './projects.ts';
import { Sender } from './sender.ts';

export class Importer {
  private readonly positions: Positions;
  private readonly sender: Sender;
  private readonly projects = new Projects();

  constructor(private readonly run: SyncRun) {
    this.positions = new Positions(run);
    this.sender = new Sender(run.hub);
  }

  async importAll(sources: Source[]): Promise<void> {
    for (const source of sources) await this.importOne(source);
    await this.sender.finish();
    await this.positions.save();
  }

  private async importOne(source: Source): Promise<void> {
    const { run, sender, positions } = this;
    const [known, name] = [positions.get(source.key), displayPath(source.transcript.source)];
    if (!run.full && known?.stamp === source.transcript.stamp) return run.report({ source: name, status: 'unchanged' });
    run.throwIfCancelled();
    const statuses = new Set<SavedSession['status'] | undefined>();
    const { position, skippedRecords } = await readSession(source, {}, this.projects, (draft) =>
      sender.add(draft, (status) => statuses.add(status)),
    );
    sender.after(() => {
      positions.set(source.key, position);
      const status = (['created', 'updated'] as const).find((each) => statuses.has(each)) ?? 'unchanged';
      run.report({
        source: name,
        status,
        reason: skippedRecords ? `${counted(skippedRecords, 'record')} skipped.` : undefined,
      });
    });
  }
}
