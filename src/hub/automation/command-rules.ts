import { MemhubError } from '../../protocol/errors.ts';
import type { Page } from '../../protocol/fields.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { HookEvent, HookReply } from '../../protocol/hook-events.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { decide, matchingPatterns, matchingRules } from '../../protocol/rule-match.ts';
import type { AddedRule, Rule, RuleList } from '../../protocol/rules.ts';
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

export async function matchRules(actor: Actor, { command }: RouteRequest<'matchRules'>): Promise<Page<Rule>> {
  return { items: matchingPatterns((await listRules(actor)).items, command), next_cursor: null };
}

/** It replaces a rule with the same pattern and scope. A user's own rule and the team's never replace each other. */
export async function addRule(actor: Actor, draft: RouteRequest<'addRule'>): Promise<AddedRule> {
  if (draft.for_team) requireAdmin(actor);
  const team = draft.for_team ? ('all' as const) : null;
  const [action, pattern, reason] = [draft.action, checkPattern(draft.pattern), maskSecrets(draft.reason)];
  const identity = { pattern, team, ...scopeAt(await locate(actor, draft), draft.scope) };
  return transact(actor, async (tx) => {
    const held = await tx.db
      .selectFrom('rules')
      .selectAll()
      .where((where) => where.and(team ? identity : { ...identity, owner_id: tx.user.id }))
      .where('deleted_at', 'is', null)
      .executeTakeFirst();
    const reposOf = await loadRuleRepos(tx, [identity]);
    const replaced = held && toRule(reposOf, held);
    if (replaced?.action === action && replaced.reason === reason) return replaced;
    if (held && !draft.replace) throw new MemhubError('conflict', `A ${held.action} rule has this pattern already.`);

    const row = { ...newRow(tx), ...identity, action, reason, deleted_at: null };
    if (held) await retire(tx, held, { replaced_by: row.id });
    await tx.db.insertInto('rules').values(row).execute();
    await audit(tx, 'rule.added', row.id, { ...auditedFields(row), replaces: held?.id });
    return { ...toRule(reposOf, row), replaced };
  });
}

function auditedFields({ action, pattern, repo, team }: Row<'rules'>): object {
  return { action, pattern, ...(repo && { repo }), ...(team && { for_team: true }) };
}

async function retire(tx: Actor, row: Row<'rules'>, detail?: object): Promise<void> {
  await tx.db.updateTable('rules').set({ deleted_at: now() }).where('id', '=', row.id).execute();
  await audit(tx, 'rule.removed', row.id, { ...auditedFields(row), ...detail });
}

export async function removeRule(tx: Actor, id: string): Promise<Rule> {
  const live = tx.db.selectFrom('rules').selectAll().where('id', '=', id).where('deleted_at', 'is', null);
  const row = await live.where((where) => where.or({ owner_id: tx.user.id, team: 'all' })).executeTakeFirst();
  if (!row) throw new MemhubError('not_found', `No rule has the id ${id}.`, 'See `memhub rule list`.');
  if (row.team === 'copy')
    throw new MemhubError('forbidden', "This rule comes from the team's hub, and is removed there.");
  if (row.team === 'all') requireAdmin(tx);
  await retire(tx, row);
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
      pattern: rule.pattern,
      agent: event.agent,
      session_id: event.session_id,
    };
    const action = rule.action === 'deny' ? 'command.denied' : 'command.warned';
    deferred.add(actor, (tx) => audit(tx, action, rule.id, detail));
  }
  return { ...decide(matched), rules_digest: rules.digest };
}
