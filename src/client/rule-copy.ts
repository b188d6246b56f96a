// Copies deny and warn rules from one hub to another. It removes none, so a side that lost its rules opens no guard.
import type { Rule } from '../protocol/rules.ts';
import type { HubClient } from './hub-client.ts';

/** Without the team's, whose copies would outlive them. */
export async function rulesAt(hub: HubClient): Promise<Rule[]> {
  return (await hub.call('listRules', {})).items.filter(({ team }) => !team);
}

/** Where both sides have a rule for one pattern and place, the target's stays, unless it is among the `settled` ids. */
export function missingRules(source: Rule[], target: Rule[], settled = new Set<string>()): Rule[] {
  const isKept = (rule: Rule, held: Rule): boolean =>
    isTwin(rule, held) && (!settled.has(held.id) || (rule.action === held.action && rule.reason === held.reason));
  return source.filter((rule) => !settled.has(rule.id) && !target.some((held) => isKept(rule, held)));
}

/** Returns the copies, which have ids of their own. */
export async function addRules(hub: HubClient, rules: Rule[]): Promise<Rule[]> {
  const copies: Rule[] = [];
  for (const { action, pattern, reason, scope, repos, branch } of rules)
    copies.push(
      await hub.call('addRule', { action, pattern, reason, scope, repo: repos[0], branch: branch ?? undefined }),
    );
  return copies;
}

function isTwin(one: Rule, other: Rule): boolean {
  const isSamePlace =
    one.scope === 'global' ? other.scope === 'global' : one.repos.some((repo) => other.repos.includes(repo));
  return one.pattern === other.pattern && one.branch === other.branch && isSamePlace;
}
