// Points Codex at the hub's LLM proxy ("LLM gateway" to users), records what was changed, and undoes it.
import { rmSync } from 'node:fs';
import { type Edit, undoOnInstall } from '../../agents/edits/edit.ts';
import { planInstall } from '../../agents/edits/planner.ts';
import type { Host } from '../../agents/host.ts';
import { codexConfigFile } from '../../agents/hosts/codex/config.ts';
import { codex } from '../../agents/hosts/codex/index.ts';
import {
  type PreviousProvider,
  type Provider,
  providerEdit,
  providerRemoval,
  providerState,
} from '../../agents/hosts/codex/llm-proxy.ts';
import { thisMachine } from '../../agents/machine.ts';
import type { HubClient } from '../../client/hub-client.ts';
import { revokeProxyKeys, ensureProxyKey, llmProxyUrlOf } from '../../client/llm-proxy.ts';
import { findLocalHub } from '../../client/local-hub.ts';
import { displayPath, homePath, stateFile } from '../../client/paths.ts';
import { variableOf } from '../../client/settings.ts';
import type { Workspace } from '../../client/workspace.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { HOW_TO_SET_UPSTREAM } from '../../protocol/llm-proxy.ts';
import { checkEnvFile, exportKey, sourcingEdit, unexportKey } from '../../self/path/key-variable.ts';
import { shellProfiles } from '../../self/path/shells.ts';
import { readState, writeState } from '../../system/files.ts';
import { usageError } from '../parse.ts';
import { messages } from '../terminal.ts';

const recordFile = (): string => stateFile('llm-gateway');

export interface LlmProxyRecord {
  provider: Provider;
  /** The config.toml that was edited last. */
  config: string;
  /**
   * The provider to restore, for each config.toml (CODEX_HOME may change). A backup could predate the user's choice.
   */
  previous: Record<string, PreviousProvider>;
  /** The shell profiles that may read the key. */
  profiles: string[];
}

export function readProxyRecord(): LlmProxyRecord | undefined {
  return readState(recordFile());
}

function writeProxyRecord(record: LlmProxyRecord): void {
  writeState(recordFile(), record);
}

function removeProxyRecord(): void {
  rmSync(recordFile(), { force: true });
}

export const CODEX_PATH = '/v1/responses';

const HISTORY_WARNING =
  'Codex lists conversations by provider. With the gateway on, `codex resume` does not list your earlier ones. None is deleted: `memhub gateway disable` brings them back, and hides those from the gateway.';

export interface LlmProxyPlan {
  provider: Provider;
  edits: Edit[];
  warnings: string[];
}

/** Plans the edits without making them. Throws if the proxy could not work. */
export async function planLlmProxy(
  auth: Provider['auth'],
  hosts: Host[],
  { hub, settings, sources }: Pick<Workspace, 'hub' | 'settings' | 'sources'>,
): Promise<LlmProxyPlan> {
  if (!hosts.includes(codex))
    throw usageError('--enable-llm-gateway is for Codex, which is not among the agents.', 'Add --agent codex.');
  if (auth === 'env' && process.platform === 'win32') {
    const hint = 'Leave it out: Codex then gets its key from a command. Update a Codex that cannot.';
    throw new MemhubError(
      'unsupported_system',
      '--gateway-auth env needs a shell profile, and Windows has none.',
      hint,
    );
  }
  if (auth === 'env') checkEnvFile();
  const { target } = hub;
  const store = target.kind === 'local' ? target.store : undefined;
  // A stopped local hub would start with these settings, so check them here: starting it would create its store.
  if (store && !settings.upstream_url && !(await findLocalHub(store))) throw noUpstream(hub);
  if (!(await hub.call('llmGateway', {})).paths.includes(CODEX_PATH)) throw noUpstream(hub);

  const provider: Provider = { base_url: await llmProxyUrlOf(hub), auth, store };
  const profiles = auth === 'env' && process.platform !== 'win32' ? shellProfiles() : [];
  const unneeded = readProxyRecord()?.profiles.filter((file) => !profiles.includes(file)) ?? [];
  const edits = [
    providerEdit(thisMachine(), codexConfigFile(thisMachine()), provider),
    ...profiles.map(sourcingEdit),
    ...unneeded.map(sourcingEdit).map(undoOnInstall),
  ];
  // Try every edit first, so that one bad file cannot leave Codex half configured.
  for (const edit of edits) planInstall(edit.file, [edit]);

  const unsaved = (['upstream_url', 'upstream_key'] as const).filter(
    (name) => store && sources[name] === variableOf(name),
  );
  const warnings = unsaved.map(
    (name) => `${variableOf(name)} is lost when another program starts the hub. Save it: memhub config set ${name} …`,
  );
  return { provider, edits, warnings: [HISTORY_WARNING, ...warnings] };
}

/** Creates the key and the record, and returns a warning if there is one. The edits are applied with Codex's others. */
export async function prepareLlmProxy(hub: HubClient, { provider, edits }: LlmProxyPlan): Promise<string | undefined> {
  const key = await ensureProxyKey(hub);
  const config = codexConfigFile(thisMachine());
  const { chosen, isChosen } = providerState(thisMachine(), config);
  writeProxyRecord({
    provider,
    config,
    previous: { ...readProxyRecord()?.previous, ...(!isChosen && { [config]: chosen }) },
    profiles: edits.map((edit) => edit.file).filter((file) => file !== config),
  });
  return provider.auth === 'env' ? exportKey(key) : void unexportKey();
}

export function providerText({ base_url, auth }: Provider): string {
  const source = auth === 'env' ? `MEMHUB_API_KEY, set in ${displayPath(homePath('env'))}` : '`memhub gateway key`';
  return `Codex calls ${base_url}, with a key from ${source}`;
}

function noUpstream({ target }: HubClient): MemhubError {
  return new MemhubError(
    'no_upstream',
    "The hub has no upstream to pass Codex's model calls on to, so nothing was changed.",
    `${target.kind === 'local' ? 'First' : "On the hub's machine,"} ${HOW_TO_SET_UPSTREAM}`,
  );
}

/** The edits that undo the setup. Empty if the proxy was never enabled. */
export function llmProxyRemovals(): Edit[] {
  const { config, previous = {}, profiles = [] } = readProxyRecord() ?? {};
  const configs = new Set([...Object.keys(previous), ...(config ? [config] : []), ...configWithProxy()]);
  return [
    ...[...configs].map((file) => providerRemoval(thisMachine(), file, previous[file])),
    ...profiles.map(sourcingEdit),
  ];
}

/** Revokes the keys and deletes the record. Call it after the edits of `llmProxyRemovals` were applied. */
export async function cleanUpLlmProxy(): Promise<void> {
  unexportKey();
  removeProxyRecord();
  for (const warning of await revokeProxyKeys(process.env)) messages.warn(warning);
}

/** Finds a config that uses the proxy without a record, as when it was copied from another machine. */
function configWithProxy(): string[] {
  const file = codexConfigFile(thisMachine());
  try {
    return providerState(thisMachine(), file).isListed ? [file] : [];
  } catch {
    // Codex's other edits report a file that does not parse.
    return [];
  }
}
