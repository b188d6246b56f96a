import type { HostOutcome } from '../../agents/install.ts';
import { chooseLlmProxyHub, ensureProxyKey, llmProxyUrlOf, hubServingProxyAt } from '../../client/llm-proxy.ts';
import { displayPath } from '../../client/paths.ts';
import { HOW_TO_SET_UPSTREAM } from '../../protocol/llm-proxy.ts';
import { defineCommand, type Group } from '../command.ts';
import { llmProxyChecks } from '../doctor/llm-proxy-checks.ts';
import { changesText, removeLlmProxy } from '../host-changes.ts';
import { totalsText, usageReport, usageText } from '../llm-proxy/usage-report.ts';
import { DRY_RUN } from '../options.ts';
import { wholeNumber } from '../parse.ts';
import { columns, lines, MARKS } from '../style.ts';

const USAGE_DAYS = 7;
const MAX_DAYS = 36_500;
const NEWEST_CALLS = 10;

const status = defineCommand({
  purpose: "Show the gateway's address, what it passes on, and whether Codex uses it.",
  args: {},
  examples: ['memhub gateway status'],
  async run(session) {
    const workspace = await session.workspace();
    const hub = chooseLlmProxyHub(workspace);
    const { paths } = await hub.call('llmGateway', {});
    const { days, totals } = await usageReport(hub, 1, 0);
    const [codex = null] = await llmProxyChecks(workspace);
    return { base_url: await llmProxyUrlOf(hub), paths, enabled: codex !== null, codex, usage: { days, totals } };
  },
  text: ({ base_url, paths, codex, usage }) =>
    columns([
      ['Address', base_url],
      ['Passes on', paths.join(', ') || `nothing: it has no upstream. On the hub's machine, ${HOW_TO_SET_UPSTREAM}`],
      [
        'Codex',
        codex
          ? [MARKS[codex.status], codex.message, codex.fix].filter(Boolean).join(' ')
          : 'does not use it; `memhub setup --enable-llm-gateway` changes that',
      ],
      ['Usage', totalsText(usage)],
    ]),
});

const usage = defineCommand({
  purpose: 'Show your calls and their tokens, by model. Prompts and replies are never recorded.',
  args: {
    days: { type: 'string', valueHint: 'N', description: `How far back (default: ${USAGE_DAYS})` },
    limit: {
      type: 'string',
      valueHint: 'N',
      description: `How many of the newest calls to list (default: ${NEWEST_CALLS})`,
    },
  },
  examples: ['memhub gateway usage', 'memhub gateway usage --days 30 --json'],
  async run({ args, workspace }) {
    const days = Math.min(MAX_DAYS, wholeNumber(args.days, 'days') ?? USAGE_DAYS);
    const limit = wholeNumber(args.limit, 'limit') ?? NEWEST_CALLS;
    return usageReport(chooseLlmProxyHub(await workspace()), days, limit);
  },
  text: usageText,
});

const key = defineCommand({
  purpose: "Print this machine's gateway-only key, and start the local hub. Codex runs this by itself.",
  args: { for: { type: 'string', valueHint: 'URL', description: "Fail unless the hub's gateway is at this address" } },
  examples: ['memhub gateway key', 'memhub gateway key --for http://127.0.0.1:3100/v1'],
  async run({ args, caller, ...session }) {
    const workspace = await session.workspace();
    const { target } = workspace.hub;
    const store = caller.flags.store && target.kind === 'local' ? target.store : undefined;
    return {
      api_key: await ensureProxyKey(
        args.for ? await hubServingProxyAt(args.for, store, workspace) : chooseLlmProxyHub(workspace),
      ),
    };
  },
  text: ({ api_key }) => api_key,
});

const disable = defineCommand({
  purpose: "Give Codex its previous provider back, and revoke this machine's gateway key. Memory stays connected.",
  args: DRY_RUN,
  examples: ['memhub gateway disable'],
  run: async ({ args }) => removeLlmProxy(args['dry-run']),
  text(changes) {
    const [{ status: outcome, files }] = changes.agents as [HostOutcome];
    if (outcome !== 'removed') return changesText(changes);
    const changed = files.filter((file) => file.action !== 'unchanged');
    return lines(
      `${MARKS.ok} Codex no longer uses the LLM gateway. Restart any that is running.`,
      columns(
        changed.map(({ action, path }) => [action, displayPath(path)]),
        '    ',
      ),
    );
  },
});

export const command: Group = {
  purpose:
    "The LLM gateway passes an agent's model calls on to the hub's upstream, and counts their tokens.\n`memhub setup --enable-llm-gateway` turns it on for Codex.",
  commands: { status, usage, key, disable },
  defaultCommand: 'status',
};
