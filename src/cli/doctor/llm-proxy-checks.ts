import { isChange, planInstall } from '../../agents/edits/planner.ts';
import { providerEdit, providerState } from '../../agents/hosts/codex/llm-proxy.ts';
import { thisMachine } from '../../agents/machine.ts';
import type { HubClient } from '../../client/hub-client.ts';
import { exportedProxyKey, hubServingProxyAt, validProxyKey } from '../../client/llm-proxy.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { hubNameOf } from '../../client/target.ts';
import { HOW_TO_SET_UPSTREAM } from '../../protocol/llm-proxy.ts';
import { CODEX_PATH, type LlmProxyRecord, providerText, readProxyRecord } from '../llm-proxy/codex-provider.ts';
import type { CliWorkspace } from '../session.ts';
import { type Check, failedCheck } from './check.ts';

const name = 'llm gateway';

type Finding = Omit<Check, 'name'>;

/** Returns no check unless the LLM proxy was enabled for Codex. */
export async function llmProxyChecks(workspace: CliWorkspace): Promise<Check[]> {
  const record = readProxyRecord();
  if (!record) return [];
  return [
    await checkLlmProxy(record, workspace).then(
      (finding) => ({ name, ...finding }),
      (error) => failedCheck(name, error),
    ),
  ];
}

async function checkLlmProxy({ provider, config }: LlmProxyRecord, workspace: CliWorkspace): Promise<Finding> {
  const again = `Run \`memhub setup --enable-llm-gateway${provider.auth === 'env' ? ' --gateway-auth env' : ''}\``;
  const fix = `${again}, or \`memhub gateway disable\`.`;
  if (!providerState(thisMachine(), config).isChosen)
    return { status: 'warn', message: `${displayPath(config)} has chosen another model_provider.`, fix };

  const hub = await hubServingProxyAt(provider.base_url, provider.store, workspace);
  if (!(await hub.call('llmGateway', {})).paths.includes(CODEX_PATH))
    return { status: 'fail', message: 'The hub has no upstream.', fix: `On the hub's machine, ${HOW_TO_SET_UPSTREAM}` };
  if (isChange(planInstall(config, [providerEdit(thisMachine(), config, provider)])))
    return { status: 'warn', message: `memhub's provider in ${displayPath(config)} has been changed.`, fix };
  const keyFinding = provider.auth === 'env' ? await checkKeyVariable(hub, again) : undefined;
  if (keyFinding) return keyFinding;
  if (![workspace.hub, workspace.accountHub].some(({ target }) => hubNameOf(target) === hubNameOf(hub.target)))
    return { status: 'warn', message: `Codex still calls ${provider.base_url}, though another hub is in use.`, fix };
  return { status: 'ok', message: providerText(provider) };
}

/** `memhub gateway key` replaces a revoked key by itself. A key in a variable can go stale, so it is checked. */
async function checkKeyVariable(hub: HubClient, again: string): Promise<Finding | undefined> {
  const key = await validProxyKey(hub);
  if (!key || key !== exportedProxyKey()) {
    const message = `The key in ${displayPath(homePath('env'))} is missing or revoked.`;
    return { status: 'fail', message, fix: `${again}, and open a new terminal.` };
  }
  if (process.env.MEMHUB_API_KEY === key) return undefined;
  return {
    status: 'warn',
    message: "MEMHUB_API_KEY in this shell is not the gateway's key.",
    fix: `Open a new terminal, or run: source ${displayPath(homePath('env'))}`,
  };
}
