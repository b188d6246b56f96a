// Setup's first look at past sessions. The Runtime reads whatever is left.
import type { HubClient } from '../../client/hub-client.ts';
import { loadSettings } from '../../client/settings.ts';
import type { Workspace } from '../../client/workspace.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { HistorySummary } from '../../protocol/history.ts';
import { counted } from '../../protocol/text.ts';
import { syncConnector } from '../../runtime/connectors/sync.ts';
import { bold, MARKS } from '../style.ts';
import { showProgress } from '../terminal.ts';

const FIRST_LOOK_MS = 4000;

export interface FoundHistory extends HistorySummary {
  /** False while more transcripts are being read. */
  is_complete: boolean;
}

/** Never throws: memory works without history, and `doctor` tells of a connector that fails. */
export async function readHistory(hub: HubClient, { place, root, cwd }: Workspace): Promise<FoundHistory | undefined> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(new MemhubError('cancelled', 'The Runtime goes on.')), FIRST_LOOK_MS);
  try {
    showProgress('Reading past sessions…');
    // Not this repository's settings: it may be switched off while the others are not.
    const { settings } = await loadSettings(process.env);
    const request = { hub, settings, full: false, isScheduled: false, signal: limit.signal, firstFolder: root ?? cwd };
    const { error, failed } = await syncConnector('sessions', request);
    return { ...(await hub.call('summariseHistory', place)), is_complete: !error || failed > 0 };
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

export function historyText({ sessions, sessions_here, projects, agents, since, is_complete }: FoundHistory): string {
  const heading = `${MARKS.ok} ${bold('History')}:`;
  if (sessions === 0)
    return `${heading} ${is_complete ? 'no past sessions yet; each turn is added as it ends' : 'being read in the background'}`;
  const byAgent = Object.entries(agents).map(([agent, count]) => `${agent} ${count}`);
  const found = `${counted(sessions, 'past session')} (${byAgent.join(', ')}) in ${counted(projects, 'project')}`;
  const rest = is_complete ? '' : ' The rest are being read in the background.';
  const command = sessions_here > 0 ? 'memhub history' : 'memhub history --all';
  return `${heading} ${found} since ${since!.slice(0, 10)}, ${sessions_here} of them here.${rest} See \`${command}\``;
}
