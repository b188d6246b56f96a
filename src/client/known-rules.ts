// The rules as the hub last gave them, for when it is away.
import type { RuleList } from '../protocol/rules.ts';
import { readState, writeState } from '../system/files.ts';
import type { HubClient } from './hub-client.ts';
import { stateFile } from './paths.ts';
import { identityOf, type Target } from './target.ts';

function fileOf(target: Target): string {
  return stateFile(`rules-${identityOf(target)}`);
}

export function knownRules(target: Target): RuleList | undefined {
  return readState(fileOf(target));
}

export async function refreshRules(hub: HubClient): Promise<RuleList> {
  const rules = await hub.call('listRules', {});
  if (rules.digest !== knownRules(hub.target)?.digest) writeState(fileOf(hub.target), rules);
  return rules;
}
