// An agent's change that needs approval: kept as a proposal, and applied as the user's own once they accept it.
import { MemhubError } from '../../../protocol/errors.ts';
import type { Place, Scope } from '../../../protocol/fields.ts';
import type { StoredFormat } from '../../../protocol/memories.ts';
import type { AgentChange, ApprovalReason, ProposedChange } from '../../../protocol/proposals.ts';
import type { RouteRequest } from '../../../protocol/routes.ts';
import { sha256 } from '../../../system/hash.ts';
import { findKb } from '../../accounts/access.ts';
import { type Actor, newRow, transact } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row } from '../../db/tables.ts';
import { ApprovalNeeded } from '../../memory/approval.ts';
import { forgetMemory } from '../../memory/forget.ts';
import { memorize } from '../../memory/memorize.ts';
import { memoriesNamed } from '../../memory/read.ts';
import { viewFor } from '../../memory/scopes.ts';
import type { Writer } from '../../memory/transaction.ts';

/** The column `change`. It names its target exactly, so that what is applied is what the user was shown. */
interface StoredChange {
  action: AgentChange['action'];
  uri: string;
  /** False for a URI that was made from the title. */
  keepsUri: boolean;
  kb: string;
  scope: Scope;
  branch: string;
  tags: string[];
  cues?: string[];
  files?: string[];
  package?: string;
  pinned?: boolean;
  origin: string;
  format: StoredFormat | null;
  supersedes?: { id: string; uri: string };
  /** The hash of the text that the agent meant to replace or remove. */
  base: string | null;
}

interface Request extends Place {
  action: AgentChange['action'];
  uri?: string;
  origin?: string;
}

const WHY: Record<ApprovalReason, string> = {
  standing_orders: 'It changes the standing orders of later sessions',
  shared: 'It changes a knowledge base that other people read',
};

/** Resolves with the attempt's result or, if that needs approval, with the proposal that now waits in its place. */
export async function orPropose<Result>(
  actor: Actor,
  request: Request,
  attempt: Promise<Result>,
): Promise<Result | ProposedChange> {
  try {
    return await attempt;
  } catch (error) {
    if (!(error instanceof ApprovalNeeded)) throw error;
    const id = await propose(actor, request, error);
    const note =
      `Not done yet. ${WHY[error.reason]}, so it waits for the user's approval. Tell the user to run ` +
      `\`memhub proposal accept ${id}\` in their terminal, or to accept it under Review in the console. Do not run it yourself.`;
    return { status: 'proposed', proposal_id: id, uri: error.row.uri, scope: error.row.scope, notes: [note] };
  }
}

async function propose(actor: Actor, request: Request, { reason, row, outdated }: ApprovalNeeded): Promise<string> {
  const { action, project = null, origin = 'api' } = request;
  const { uri, kb_id: kb, scope, repo, branch, document_format: format } = row;
  const target = await currentAt(actor, repo, { uri, kb, scope, branch });
  const change = JSON.stringify({
    action,
    uri,
    keepsUri: request.uri !== undefined || target !== undefined,
    kb,
    scope,
    branch,
    tags: JSON.parse(row.tags),
    ...(action === 'save' && {
      cues: JSON.parse(row.cues),
      files: JSON.parse(row.files),
      package: row.package || undefined,
      pinned: row.pinned_at !== null,
    }),
    origin: action === 'save' ? row.origin : origin,
    format,
    supersedes: outdated && { id: outdated.id, uri: outdated.uri },
    base: target?.text_hash ?? null,
  } satisfies StoredChange);
  const { title, text } = action === 'save' ? row : { title: '', text: '' };
  const memory_id = action === 'save' ? (target?.id ?? null) : row.id;
  // An agent that asks again, or an outbox that sends it again, adds no second proposal.
  const same = { owner_id: actor.user.id, signature: sha256(JSON.stringify([change, repo, title, text, memory_id])) };
  return transact(actor, async (tx) => {
    const earlier = await tx.db
      .selectFrom('proposals')
      .select('id')
      .where((where) => where.and(same))
      .executeTakeFirst();
    if (earlier) return earlier.id;
    const proposal = { ...newRow(tx), ...same, reason, repo, project, session_id: '', memory_id, title, text, change };
    await tx.db
      .insertInto('proposals')
      .values({ ...proposal, status: 'proposed' })
      .execute();
    await audit(tx, 'proposal.made', proposal.id, { action, reason });
    return proposal.id;
  });
}

export async function describeChange(actor: Actor, { repo, title, change }: Row<'proposals'>): Promise<AgentChange> {
  const stored: StoredChange = JSON.parse(change!);
  const { action, uri, scope, origin, kb, keepsUri, base, supersedes, pinned } = stored;
  const current = keepsUri ? await currentAt(actor, repo, stored) : undefined;
  const kb_name = kb === actor.user.default_kb_id ? undefined : ((await findKb(actor, kb))?.name ?? kb);
  const is_outdated = (current?.text_hash ?? null) !== base;
  return {
    action,
    uri,
    title,
    scope,
    kb_name,
    origin,
    supersedes: supersedes?.uri,
    pinned: pinned === Boolean(current?.pinned_at) ? undefined : pinned,
    current: current?.text,
    is_outdated,
  };
}

/** Returns the memory that it changed. Safe to repeat. */
export async function applyChange(
  writer: Writer,
  proposal: Row<'proposals'>,
  { force, with_quotes }: RouteRequest<'decideProposal'>,
): Promise<{ id: string; uri: string; quotes?: string[] }> {
  const { id, repo, project, title, text, memory_id } = proposal;
  const {
    action,
    uri,
    keepsUri,
    branch,
    format,
    supersedes,
    base: _,
    ...fields
  }: StoredChange = JSON.parse(proposal.change!);
  const { is_outdated, current } = await describeChange(writer, proposal);
  if (is_outdated && current !== text && !force) {
    const hint = `\`memhub proposal\` shows what it would replace now. To go ahead: memhub proposal accept ${id} --force`;
    throw new MemhubError('conflict', `${uri} has changed since this was proposed.`, hint);
  }
  if (action !== 'save') return forgetMemory(writer, { ref: memory_id!, purge: action === 'purge', with_quotes });
  const place = { ...placeOf(repo, branch), project: project ?? undefined };
  const draft = { ...fields, text, title, format: format ?? undefined, supersedes: supersedes?.id };
  return memorize(writer, { ...draft, ...place, uri: keepsUri ? uri : undefined }, id);
}

async function currentAt(
  actor: Actor,
  repo: string,
  { uri, kb, scope, branch }: Pick<StoredChange, 'uri' | 'kb' | 'scope' | 'branch'>,
): Promise<Row<'memories'> | undefined> {
  const namesakes = await memoriesNamed(actor, await viewFor(actor, placeOf(repo, branch)), uri);
  return namesakes.find((row) => row.kb_id === kb && row.scope === scope && !row.deleted_at);
}

function placeOf(repo: string, branch: string): Place {
  return { repo: repo || undefined, branch: branch || undefined };
}
