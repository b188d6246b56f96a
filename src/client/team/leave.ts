// Takes a team's copy off this machine. With no key, nothing would ever tell it that access has ended.
import { existsSync } from 'node:fs';
import { databaseFile } from '../../system/store-files.ts';
import { HubClient, SLOW } from '../hub-client.ts';
import { updateJsonFile } from '../json-file.ts';
import { homePath } from '../paths.ts';
import { localStore } from '../target.ts';
import { readTeam } from './team.ts';

export interface Departure {
  url: string;
  /** How many copies of knowledge bases were removed. */
  dropped: number;
  /** The URIs of changes that could not be sent, and are now private. */
  kept: string[];
}

/** It removes the key and leaves the address, so that one that was interrupted can be repeated. */
export async function leaveTeam(): Promise<Departure | undefined> {
  const [team, store] = [readTeam(), localStore({}, {})];
  if (!team || !existsSync(databaseFile(store))) return undefined;
  const { removeTeamCopy, TeamSync } = await import('./team-sync.ts');
  const local = new HubClient({ kind: 'local', store }, SLOW.timeoutMs!);
  // First, or the Runtime would fetch the copy again.
  updateJsonFile(homePath('credentials'), { team_api_key: undefined });
  const last = team.target.key && (await new TeamSync(team, local).run().catch(() => undefined));
  const { dropped, kept } = await removeTeamCopy(local);
  return { url: team.target.url, dropped: dropped + (last?.dropped ?? 0), kept: [...(last?.kept ?? []), ...kept] };
}
