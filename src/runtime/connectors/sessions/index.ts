// Draws the history from agents' transcripts, the newest first.
import { existsSync } from 'node:fs';
import { uniqBy } from 'es-toolkit';
import type { Host } from '../../../agents/host.ts';
import { HOSTS } from '../../../agents/hosts/index.ts';
import { thisMachine } from '../../../agents/machine.ts';
import type { Surroundings } from '../../../agents/transcripts/transcript.ts';
import { machineFingerprint } from '../../../client/machine.ts';
import { displayPath } from '../../../client/paths.ts';
import { MemhubError, messageOf } from '../../../protocol/errors.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Connector, SyncRun } from '../connector.ts';
import { isEnabledFor, readConnectorState } from '../state.ts';
import type { Source } from './drafts.ts';
import { Importer } from './importer.ts';

const READABLE = HOSTS.filter((host) => host.transcripts);

export const connector: Connector = { reads, account, sync };

function reads(): string {
  const folders = READABLE.filter((host) => existsSync(host.folder(thisMachine()))).map((host) =>
    displayPath(host.transcripts!.folder(surroundingsOf(host))),
  );
  return `the agents' transcripts of past sessions: ${folders.join(', ') || 'none here yet'}`;
}

async function account(): Promise<string> {
  return `${machineFingerprint()}-${fingerprint(thisMachine().home)}`;
}

async function sync(run: SyncRun): Promise<void> {
  const { target } = run.hub;
  if (target.kind === 'remote' && !isEnabledFor(readConnectorState('sessions'), target))
    throw new MemhubError(
      'cancelled',
      `Past sessions are not sent to ${target.url} unless you ask for that.`,
      'Run `memhub connector enable sessions`. Only you can read them there.',
    );
  const found = await Promise.all(READABLE.map((host) => sourcesOf(host, run)));
  const newestFirst = found.flat().sort((a, b) => b.transcript.modifiedMs - a.transcript.modifiedMs);
  // Two copies of one session would overwrite each other.
  await new Importer(run).importAll(uniqBy(newestFirst, ({ key }) => key));
}

async function sourcesOf(host: Host, run: SyncRun): Promise<Source[]> {
  const surroundings = surroundingsOf(host);
  try {
    const transcripts = await host.transcripts!.list(surroundings);
    return transcripts.map((transcript) => ({ host, transcript, key: `${host.id} ${transcript.session_id}` }));
  } catch (error) {
    const source = displayPath(host.transcripts!.folder(surroundings));
    run.report({ source, status: 'failed', reason: messageOf(error) });
    return [];
  }
}

function surroundingsOf(host: Host): Surroundings {
  const machine = thisMachine();
  return { hostFolder: host.folder(machine), home: machine.home, env: machine.env };
}
