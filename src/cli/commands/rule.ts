import type { HubClient } from '../../client/hub-client.ts';
import { refreshRules } from '../../client/rules-cache.ts';
import type { Delivery, EventRule, NewEventRule } from '../../protocol/event-rules.ts';
import { EventType } from '../../protocol/hook-events.ts';
import type { AddedRule, Rule } from '../../protocol/rules.ts';
import { ageOf, counted, oneLine } from '../../protocol/text.ts';
import { findAdapter } from '../../runtime/adapters/registry.ts';
import { defineCommand, type Group } from '../command.ts';
import { PAGING, SCOPE, TIME_LIMIT } from '../options.ts';
import { oneOf, seconds, usageError, wholeNumber } from '../parse.ts';
import { accent, columns, dim, lines, MARKS } from '../style.ts';
import { catchUp } from '../team/catch-up.ts';
import { messages } from '../terminal.ts';
import { scopeText } from '../text/memories.ts';

const HELP = 'See `memhub rule add --help`.';

const add = defineCommand({
  purpose:
    'Deny a shell command or warn the agent about it; or, on an event, send a webhook or run a task.\nThe pattern must match a whole command: end it with * to allow for more arguments.',
  args: {
    pattern: { type: 'positional', required: false, description: 'A quoted glob: * is any text, ? one character' },
    deny: { type: 'boolean', description: 'Stop the command' },
    warn: { type: 'boolean', description: 'Let it run, and tell the agent' },
    reason: { type: 'string', description: 'What the agent is told' },
    team: { type: 'boolean', description: "Deny or warn for every user of the team's hub (admin)" },
    on: { type: 'string', valueHint: 'EVENT', description: EventType.options.join(', ') },
    notify: {
      type: 'string',
      valueHint: 'URL',
      description: 'On that event, send a signed POST or a chat message here (admin)',
    },
    task: { type: 'string', valueHint: 'PROMPT', description: "On that event, run this task in the event's folder" },
    agent: { type: 'string', valueHint: 'NAME', description: "The task's agent (default: the event's)" },
    ...TIME_LIMIT,
    ...SCOPE,
  },
  examples: [
    `memhub rule add --deny 'git push*--force*' --reason 'Open a pull request instead' --scope global`,
    `memhub rule add --warn 'npm install*' --reason 'This project uses pnpm'`,
    `memhub rule add --on stop --notify https://example.com/hooks/agents`,
    `memhub rule add --on post_exec 'git commit*' --task 'Review the last commit' --agent codex`,
  ],
  async run({ args, workspace }): Promise<AddedRule | NewEventRule> {
    const { pattern, deny, warn, reason, scope, on, notify, task, agent, timeout } = args;
    if ([deny, warn, notify, task].filter(Boolean).length !== 1)
      throw usageError('Give either --deny or --warn, or --on with either --notify or --task.', HELP);
    if (notify || task) {
      if (args.team) throw usageError('--team goes with --deny or --warn.', HELP);
      if (!on) throw usageError(`${notify ? '--notify' : '--task'} needs --on EVENT.`, HELP);
      const event = oneOf(on.replace('-', '_'), EventType.options, '--on');
      const draft = { on: event, pattern, notify, task, agent, reason, scope, timeout_s: seconds(timeout, 'timeout') };
      const { hub, place } = await workspace();
      const added = await hub.call('addEventRule', { ...draft, ...place });
      if (added.agent) warnIfUnknown(added.agent);
      return added;
    }
    if (on || agent || timeout) throw usageError('--on, --agent and --timeout go with --notify or --task.', HELP);
    if (pattern === undefined || !reason) throw usageError('--deny and --warn need a PATTERN and --reason.', HELP);
    const { hub, accountHub, place } = await workspace();
    const holder = args.team ? accountHub : hub;
    const draft = { action: deny ? 'deny' : 'warn', pattern, reason, scope, for_team: args.team } as const;
    const rule = await holder.call('addRule', { ...draft, ...place });
    if (holder !== hub) await catchUp(hub, () => hasRule(hub, rule.id));
    await refreshRules(hub);
    return rule;
  },
  text: (rule) =>
    lines(
      `${MARKS.ok} Added: ${ruleText(rule)}`,
      'replaced' in rule && rule.replaced && `${MARKS.warn} It replaces: ${ruleText(rule.replaced)}`,
      'secret' in rule && `Its signing secret, which replaces any that it had, and is not shown again:\n${rule.secret}`,
      rule.action === 'task' && 'It runs only in folders that `memhub runtime allow` lists.',
    ),
});

const list = defineCommand({
  purpose: 'List your rules, of every scope.',
  args: {},
  examples: ['memhub rule list'],
  async run({ workspace }) {
    const { hub } = await workspace();
    const onCommands = await refreshRules(hub);
    return { ...onCommands, items: [...onCommands.items, ...(await hub.call('listEventRules', {})).items] };
  },
  text: ({ items }) => items.map(ruleText).join('\n') || `No rules yet. ${HELP}`,
});

const remove = defineCommand({
  purpose: 'Remove a rule.',
  args: {
    id: {
      type: 'positional',
      required: true,
      description: 'Its id, or its pattern or address if no other rule has it',
    },
  },
  examples: [`memhub rule remove 'npm install*'`],
  async run({ args: { id }, workspace }): Promise<Rule | EventRule> {
    const { hub, accountHub } = await workspace();
    const rules = [...(await refreshRules(hub)).items, ...(await hub.call('listEventRules', {})).items];
    const [only, another] = rules.filter((rule) => [rule.id, rule.pattern, 'on' in rule && rule.notify].includes(id));
    const chosen = another ? undefined : only;
    if (chosen && 'on' in chosen) return hub.call('removeEventRule', { id: chosen.id });
    const holder = chosen?.team === 'copy' ? accountHub : hub;
    const rule = await holder.call('removeRule', { id: chosen?.id ?? id });
    if (holder !== hub) await catchUp(hub, async () => !(await hasRule(hub, rule.id)));
    await refreshRules(hub);
    return rule;
  },
  text: (rule) => `${MARKS.ok} Removed: ${ruleText(rule)}`,
});

const deliveries = defineCommand({
  purpose: 'List the webhooks that were sent, or wait for another attempt.',
  args: PAGING,
  examples: ['memhub rule deliveries'],
  run: async ({ args: { limit, cursor }, workspace }) =>
    (await workspace()).hub.call('listDeliveries', { limit: wholeNumber(limit, 'limit'), cursor }),
  text: ({ items, next_cursor }) =>
    lines(
      columns(items.map(deliveryRow)) || 'No webhook has been sent.',
      next_cursor && dim(`There are more: add --cursor ${next_cursor}`),
    ),
});

export const command: Group = {
  defaultCommand: 'list',
  purpose: 'Rules apply to every connected agent. Those on shell commands are a guard rail, not a sandbox.',
  commands: { add, list, remove, deliveries },
};

async function hasRule(hub: HubClient, id: string): Promise<boolean> {
  return (await hub.call('listRules', {})).items.some((rule) => rule.id === id);
}

/** Only a warning, since another of the user's machines may have the adapter. */
function warnIfUnknown(agent: string): void {
  try {
    findAdapter(agent);
  } catch {
    messages.warn(
      `This machine has no adapter for "${agent}", and would refuse the task. See \`memhub adapter list\`.`,
    );
  }
}

function ruleText(rule: Rule | EventRule): string {
  const { id, action, pattern, reason, scope, repos, branch } = rule;
  const subject = 'on' in rule ? `on ${accent(pattern === '*' ? rule.on : `${rule.on} ${pattern}`)}` : accent(pattern);
  return lines(
    `${action} ${subject} ${dim(`(${scopeText({ scope, branch, repo: repos.join(', ') })}${'team' in rule && rule.team ? "; the team's" : ''})`)}`,
    'on' in rule && `  ${rule.notify ?? `${rule.agent ?? "the event's agent"}: ${oneLine(rule.task ?? '')}`}`,
    reason !== '' && `  ${reason}`,
    dim(`  id ${id}`),
  );
}

function deliveryRow({
  status,
  attempts,
  error,
  created_at,
  next_attempt_at,
  rule_id,
  on,
  notify,
}: Delivery): string[] {
  const next = next_attempt_at && `next at ${new Date(next_attempt_at).toLocaleTimeString()}`;
  return [
    ageOf(created_at),
    status,
    counted(attempts, 'attempt'),
    dim(notify ? `${on} to ${notify}` : `rule ${rule_id}`),
    [error, next].filter(Boolean).join('; '),
  ];
}
