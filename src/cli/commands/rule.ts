import { refreshRules } from '../../client/known-rules.ts';
import type { Rule } from '../../protocol/rules.ts';
import { defineCommand, type Group } from '../command.ts';
import { scopeText } from '../memory-text.ts';
import { SCOPE } from '../options.ts';
import { usageError } from '../parse.ts';
import { accent, dim, lines, MARKS } from '../style.ts';

const add = defineCommand({
  purpose:
    'Deny a shell command, or warn the agent about it.\nThe pattern must match a whole command: end it with * to allow for more arguments.',
  args: {
    pattern: { type: 'positional', required: true, description: 'A quoted glob: * is any text, ? one character' },
    deny: { type: 'boolean', description: 'Stop the command' },
    warn: { type: 'boolean', description: 'Let it run, and tell the agent' },
    reason: { type: 'string', required: true, description: 'What the agent is told' },
    ...SCOPE,
  },
  examples: [
    `memhub rule add --deny 'git push*--force*' --reason 'Open a pull request instead' --scope global`,
    `memhub rule add --warn 'npm install*' --reason 'This project uses pnpm'`,
  ],
  async run({ args: { pattern, deny, warn, reason, scope }, workspace }) {
    if (Boolean(deny) === Boolean(warn))
      throw usageError('Give either --deny or --warn.', 'See `memhub rule add --help`.');
    const { hub, place } = await workspace();
    const rule = await hub.call('addRule', { action: deny ? 'deny' : 'warn', pattern, reason, scope, ...place });
    await refreshRules(hub);
    return rule;
  },
  text: (rule) => `${MARKS.ok} Added: ${ruleText(rule)}`,
});

const list = defineCommand({
  purpose: 'List your rules, of every scope.',
  args: {},
  examples: ['memhub rule list'],
  run: async ({ workspace }) => refreshRules((await workspace()).hub),
  text: ({ items }) => items.map(ruleText).join('\n') || 'No rules yet. See `memhub rule add --help`.',
});

const remove = defineCommand({
  purpose: 'Remove a rule.',
  args: { id: { type: 'positional', required: true, description: 'Its id, or its pattern if no other rule has it' } },
  examples: [`memhub rule remove 'npm install*'`],
  async run({ args: { id }, workspace }) {
    const { hub } = await workspace();
    const [only, another] = (await refreshRules(hub)).items.filter(({ pattern }) => pattern === id);
    const rule = await hub.call('removeRule', { id: only && !another ? only.id : id });
    await refreshRules(hub);
    return rule;
  },
  text: (rule) => `${MARKS.ok} Removed: ${ruleText(rule)}`,
});

export const command: Group = {
  purpose: 'Rules apply to the shell commands of every connected agent. They are a guard rail, not a sandbox.',
  commands: { add, list, remove },
};

function ruleText({ id, action, pattern, reason, scope, repos, branch }: Rule): string {
  return lines(
    `${action} ${accent(pattern)} ${dim(`(${scopeText({ scope, branch, repo: repos.join(', ') })})`)}`,
    `  ${reason}`,
    dim(`  id ${id}`),
  );
}
