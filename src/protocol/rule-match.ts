// Shared by the hub, and by the client, which applies the cached rules while the hub is down.
import { isPlaceless, isPlainFolder, type Place } from './fields.ts';
import { matchesGlob } from './glob.ts';
import { escapeTags } from './injected.ts';
import type { HookReply } from './hook-events.ts';
import type { Rule } from './rules.ts';
import { commandsIn } from './shell-commands.ts';
import { oneLine } from './text.ts';

export function appliesAt(rule: Omit<Rule, 'action'>, place: Place): boolean {
  if (rule.scope === 'global') return true;
  if (isPlaceless(place)) return rule.repos.some(isPlainFolder);
  const { repo, checkout, branch, aliases = [], parents = [] } = place;
  // A branch is one of this repository, not of the project around it.
  const names = [repo, checkout, ...aliases, ...(rule.scope === 'repo' ? parents : [])];
  return rule.repos.some((each) => names.includes(each)) && (rule.scope === 'repo' || rule.branch === branch);
}

export function matchingRules<Kind extends Omit<Rule, 'action'>>(
  rules: Kind[],
  commandLine: string,
  place: Place,
): Kind[] {
  const local = rules.filter((rule) => appliesAt(rule, place));
  return local.length > 0 ? matchingPatterns(local, commandLine) : [];
}

/** Whatever their scope. */
export function matchingPatterns<Kind extends Pick<Rule, 'pattern'>>(rules: Kind[], commandLine: string): Kind[] {
  const commands = commandsIn(commandLine);
  // A pattern with an operator, such as `curl*| sh`, is about more than one command. In any other, `*` stays within one.
  const matches = (pattern: string): boolean =>
    commands.some(({ text, hasOperator }) => (!hasOperator || /[|&<>]/.test(pattern)) && matchesGlob(pattern, text));
  // Commands are compared with their quotes resolved.
  return rules.filter(({ pattern }) => [pattern, pattern.replace(/["']/g, '')].map(oneLine).some(matches));
}

export function decide(matched: Rule[]): HookReply {
  const explain = (rule: Rule): string => escapeTags(`memhub rule "${rule.pattern}": ${rule.reason}`);
  const denied = matched.find((rule) => rule.action === 'deny');
  if (denied) return { decision: 'deny', reason: `Blocked by ${explain(denied)}` };
  if (matched.length === 0) return { decision: 'allow' };
  return { decision: 'allow', context: matched.map((rule) => `Warning from ${explain(rule)}`).join('\n') };
}
