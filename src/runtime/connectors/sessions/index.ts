// Draws the history from agents' transcripts, the newest first.
import { existsSync } from 'node:fs';
import { partition, uniqBy } from 'es-toolkit';
import type { Host } from '../../../agents/host.ts';
import { HOSTS } from '../../../agents/hosts/index.ts';
import { thisMachine } from '../../../agents/machine.ts';
import type { Surroundings } from '../../../agents/transcripts/transcript.ts';
import type { HubClient } from '../../../client/hub-client.ts';
import { machineFingerprint } from '../../../client/machine.ts';
import { displayPath } from '../../../client/paths.ts';
import { isPausedOrDisabled } from '../../../client/workspace.ts';
import { messageOf } from '../../../protocol/errors.ts';
import { fingerprint } from '../../../system/hash.ts';
import type { Connector, SyncRun } from '../connector.ts';
import type { Source } from './drafts.ts';
import { Importer } from './importer.ts';

const READABLE = HOSTS.filter((host) => host.transcripts);

export const connector: Connector = { reads, account, isEmpty, count, sync, needsConsent: true, followsTurns: true };

function reads(): string {
  const folders = READABLE.filter((host) => existsSync(host.folder(thisMachine()))).flatMap((host) => {
    const { folder, otherFolder } = host.transcripts!;
    return [folder, otherFolder].flatMap((place) => (place ? displayPath(place(surroundingsOf(host))) : []));
  });
  return `the agents' transcripts of past sessions: ${folders.join(', ') || 'none here yet'}`;
}

async function account(): Promise<string> {
  return `${machineFingerprint()}-${fingerprint(thisMachine().home)}`;
}

function isEmpty(): boolean {
  return !READABLE.some((host) => existsSync(host.transcripts!.folder(surroundingsOf(host))));
}

async function count(hub: HubClient): Promise<number> {
  return (await hub.call('summariseHistory', {})).sessions;
}

async function sync(run: SyncRun): Promise<void> {
  if (isPausedOrDisabled({ settings: run.settings, place: {} }))
    return run.report({ source: 'all sessions', status: 'skipped', reason: 'memhub is paused or switched off.' });
  const found = await Promise.all(READABLE.map((host) => sourcesOf(host, run)));
  const newestFirst = found.flat().sort((a, b) => b.transcript.modifiedMs - a.transcript.modifiedMs);
  // Two copies of one session would overwrite each other.
  const sources = uniqBy(newestFirst, ({ key }) => key);
  await new Importer(run).importAll(partition(sources, (source) => seemsToBeIn(source, run.firstFolder)).flat());
}

/** Most hosts name a transcript's folder after the project's. */
function seemsToBeIn({ transcript }: Source, folder?: string): boolean {
  const slugOf = (path: string): string => path.replace(/[^a-z\d]+/gi, '-').replace(/^-|-$/g, '');
  return folder !== undefined && slugOf(transcript.source).includes(`-${slugOf(folder)}-`);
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
