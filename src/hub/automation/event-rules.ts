import { randomBytes } from 'node:crypto';
import { MemhubError } from '../../protocol/errors.ts';
import type { EventRule, NewEventRule } from '../../protocol/event-rules.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { maskSecrets } from '../../protocol/secrets/mask.ts';
import { now } from '../../system/time.ts';
import { requireAdmin } from '../accounts/access.ts';
import { type Actor, newRow, transact } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { locate } from '../memory/repos.ts';
import { scopeAt } from '../memory/scopes.ts';
import { checkPattern, loadRuleRepos, ruleFields, type RuleRepos } from './command-rules.ts';

export const ANY_COMMAND = '*';
export const SECRET_PREFIX = 'whsec_';

function toEventRule(reposOf: RuleRepos, row: Row<'event_rules'>): EventRule {
  const { event, url, prompt, agent, timeout_s } = row;
  const action = url
    ? { action: 'notify' as const, notify: previewOf(url) }
    : { action: 'task' as const, notify: null };
  return { ...ruleFields(reposOf, row), ...action, on: event, task: prompt, agent, timeout_s };
}

/** Chat services put a webhook's token in its path or query. */
export function previewOf(address: string): string {
  const { origin, pathname, search } = new URL(address);
  return origin + pathname.replace(/[^/]{16,}/g, '…') + (search && '?…');
}

export async function listEventRules(actor: Actor, event?: EventRule['on']): Promise<EventRule[]> {
  const { db, user } = actor;
  const rows = await db
    .selectFrom('event_rules')
    .selectAll()
    .where((where) => where.and({ owner_id: user.id, event }))
    .where('deleted_at', 'is', null)
    .orderBy('id')
    .execute();
  const reposOf = await loadRuleRepos(actor, rows);
  return rows.map((row) => toEventRule(reposOf, row));
}

/** A rule that says the same as another replaces it, so that a script can be run twice. */
export async function addEventRule(actor: Actor, draft: RouteRequest<'addEventRule'>): Promise<NewEventRule> {
  checkDraft(draft);
  // The hub itself calls this address, from inside its own network.
  if (draft.notify) requireAdmin(actor);
  const identity = {
    owner_id: actor.user.id,
    ...scopeAt(await locate(actor, draft), draft.scope),
    event: draft.on,
    pattern: checkPattern(draft.pattern ?? ANY_COMMAND),
  };
  const [url, prompt] = [draft.notify ?? null, draft.task ? maskSecrets(draft.task) : null];
  const agent = draft.agent?.toLowerCase() ?? null;
  const secret = url && SECRET_PREFIX + randomBytes(32).toString('base64');
  const details = { url, secret, prompt, agent, timeout_s: draft.timeout_s ?? null };

  return transact(actor, async (tx) => {
    const alike = await tx.db
      .selectFrom('event_rules')
      .selectAll()
      .where((where) => where.and(identity))
      .where('deleted_at', 'is', null)
      .execute();
    const same = alike.find((other) => other.url === url && other.prompt === prompt && other.agent === agent);
    if (same && !draft.replace) throw new MemhubError('conflict', 'You have this rule already.');
    // It keeps its id, so that its pending webhooks are still delivered.
    const row = { ...(same ?? newRow(tx)), ...identity, ...details, reason: maskSecrets(draft.reason ?? '') };
    const saved = await tx.db
      .insertInto('event_rules')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .returningAll()
      .executeTakeFirstOrThrow();
    const rule = toEventRule(await loadRuleRepos(tx, [saved]), saved);
    await audit(tx, 'rule.added', rule.id, { action: rule.action, on: rule.on, notify: rule.notify });
    return { ...rule, secret: secret ?? undefined };
  });
}

function checkDraft({ on, pattern, notify, task, agent, timeout_s }: RouteRequest<'addEventRule'>): void {
  const { username, password } = URL.parse(notify ?? '') ?? {};
  const fault = [
    !notify === !task && 'A rule on an event needs either notify or task.',
    notify && (agent || timeout_s) && 'An agent and a time limit go with a task, not with a webhook.',
    pattern && !on.endsWith('_exec') && `The event ${on} has no command for a pattern to match.`,
    (username || password) && "A webhook's address takes no user name or password; its signature proves the sender.",
  ].find(Boolean);
  if (fault) throw new MemhubError('invalid_input', fault);
}

export async function removeEventRule(tx: Actor, { id }: { id: string }): Promise<EventRule> {
  const { db, user } = tx;
  const rule = (await listEventRules(tx)).find((known) => known.id === id);
  if (!rule) throw new MemhubError('not_found', `No rule has the id ${id}.`, 'See `memhub rule list`.');
  await db
    .updateTable('event_rules')
    .set({ deleted_at: now(), url: null, secret: null })
    .where('id', '=', id)
    .execute();
  await db
    .updateTable('deliveries')
    .set({ status: 'failed', error: 'Its rule was removed.', next_attempt_at: null, body: '' })
    .where((where) => where.and({ owner_id: user.id, rule_id: id, status: 'pending' }))
    .execute();
  await audit(tx, 'rule.removed', id, { action: rule.action, on: rule.on, notify: rule.notify });
  return rule;
}

export async function dropEventRules(tx: Actor, action?: EventRule['action']): Promise<void> {
  for (const rule of await listEventRules(tx)) if (!action || rule.action === action) await removeEventRule(tx, rule);
}
