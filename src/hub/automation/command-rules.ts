import { MemhubError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent, HookReply } from '../../protocol/recall.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { decide, matchingRules } from '../../protocol/rule-match.ts';
import type { Rule, RuleList } from '../../protocol/rules.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { clipMiddle } from '../../protocol/text.ts';
import { fingerprint } from '../../system/hash.ts';
import { now } from '../../system/time.ts';
import { requireAdmin } from '../accounts/access.ts';
import { type Actor, newRow, transact } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { DeferredWrites } from '../db/deferred-writes.ts';
import type { Row } from '../db/tables.ts';
import { followCheckout } from '../memory/checkouts.ts';
import { heirsOf, latestIdentities, loadRepoLinks } from '../memory/repo-links.ts';
import { locate } from '../memory/repos.ts';
import { scopeAt } from '../memory/scopes.ts';

const AUDITED_COMMAND_CHARS = 1000;

/** The identities in which a rule applies, the latest first. */
export type RuleRepos = (repo: string, createdAt: string) => string[];

/** What rules on commands and rules on events have in common. */
export function ruleFields(
  reposOf: RuleRepos,
  { id, pattern, reason, scope, repo, branch, created_at }: Omit<Row<'rules'>, 'action' | 'team'>,
): Omit<Rule, 'action'> {
  const repos = repo ? reposOf(repo, created_at) : [];
  return { id, pattern, reason, scope, repos, branch: branch || null, created_at };
}

/** Hooks list the rules on every event, and most have no rule of a repository. */
export async function loadRuleRepos(actor: Actor, rules: { repo: string }[]): Promise<RuleRepos> {
  if (!rules.some(({ repo }) => repo)) return () => [];
  const loaded = await loadRepoLinks(actor);
  const latestOf = await latestIdentities(actor, loaded);
  return (repo, createdAt) => {
    const heirs = heirsOf(loaded.links, repo, createdAt);
    return heirs.includes(latestOf(repo)) ? [...new Set([latestOf(repo), ...heirs])] : heirs;
  };
}

function toRule(reposOf: RuleRepos, row: Row<'rules'>): Rule {
  const { id, ...fields } = ruleFields(reposOf, row);
  return { id, action: row.action, ...fields, ...(row.team && { team: row.team }) };
}

export function checkPattern(pattern: string): string {
  if (maskSecrets(pattern) === pattern) return pattern;
  const message = 'The pattern seems to hold a secret, and secrets are not stored.';
  throw new MemhubError('invalid_input', message, 'Write * in its place.');
}

export async function listRules(actor: Actor): Promise<RuleList> {
  const { db, user } = actor;
  const rows = await db
    .selectFrom('rules')
    .selectAll()
    .where((where) => where.or({ owner_id: user.id, team: 'all' }))
    .where('deleted_at', 'is', null)
    .orderBy('id')
    .execute();
  const reposOf = await loadRuleRepos(actor, rows);
  const items = rows.map((row) => toRule(reposOf, row));
  return { items, next_cursor: null, digest: fingerprint(JSON.stringify(items)) };
}

/** A rule with the same pattern and scope is replaced. */
export async function addRule(actor: Actor, draft: RouteRequest<'addRule'>): Promise<Rule> {
  if (draft.for_team) requireAdmin(actor);
  const team = draft.for_team ? ('all' as const) : null;
  const scoped = scopeAt(await locate(actor, draft), draft.scope);
  const [pattern, reason] = [checkPattern(draft.pattern), maskSecrets(draft.reason)];
  return transact(actor, async (tx) => {
    const identity = { owner_id: tx.user.id, pattern, ...scoped };
    await tx.db
      .updateTable('rules')
      .set({ deleted_at: now() })
      .where((where) => where.and(team ? { pattern, ...scoped, team } : { ...identity, team }))
      .where('deleted_at', 'is', null)
      .execute();
    const row = { ...newRow(tx), ...identity, action: draft.action, reason, deleted_at: null, team };
    await tx.db.insertInto('rules').values(row).execute();
    await audit(tx, 'rule.added', row.id, { action: row.action, pattern });
    return toRule(await loadRuleRepos(tx, [row]), row);
  });
}

export async function removeRule(tx: Actor, id: string): Promise<Rule> {
  const live = tx.db.selectFrom('rules').selectAll().where('id', '=', id).where('deleted_at', 'is', null);
  const row = await live.where((where) => where.or({ owner_id: tx.user.id, team: 'all' })).executeTakeFirst();
  if (!row) throw new MemhubError('not_found', `No rule has the id ${id}.`, 'See `memhub rule list`.');
  if (row.team === 'copy')
    throw new MemhubError('forbidden', "This rule comes from the team's hub, and is removed there.");
  if (row.team === 'all') requireAdmin(tx);
  await tx.db.updateTable('rules').set({ deleted_at: now() }).where('id', '=', id).execute();
  await audit(tx, 'rule.removed', id, { action: row.action, pattern: row.pattern });
  return toRule(await loadRuleRepos(tx, [row]), row);
}

export async function checkCommand(actor: Actor, event: HookEvent, deferred: DeferredWrites): Promise<HookReply> {
  if (event.repo) await followCheckout(actor, event.repo, event);
  const command = clipMiddle(event.command ?? '', LIMITS.eventChars);
  const rules = await listRules(actor);
  const matched = matchingRules(rules.items, command, event);
  for (const rule of matched) {
    const detail = {
      command: clipMiddle(maskSecrets(command), AUDITED_COMMAND_CHARS),
      agent: event.agent,
      session_id: event.session_id,
    };
    const action = rule.action === 'deny' ? 'command.denied' : 'command.warned';
    deferred.add(actor, (tx) => audit(tx, action, rule.id, detail));
  }
  return { ...decide(matched), rules_digest: rules.digest };
}
