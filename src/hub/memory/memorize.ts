// One save by a person or an agent: audited, and applied once however often it is sent.
import { CUES_CUT_NOTE, fitCues } from '../../protocol/cues.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Scope } from '../../protocol/fields.ts';
import type { SavedMemory, TransferRow } from '../../protocol/memories.ts';
import type { RouteRequest } from '../../protocol/routes.ts';
import { HANDOFF_URI, isBootUri, PREFERENCES_URI, SKILL_SCHEME } from '../../protocol/uris.ts';
import { defaultKbOf, requireKb } from '../accounts/access.ts';
import { type Actor, newRow } from '../accounts/actor.ts';
import { audit } from '../accounts/audit.ts';
import type { Row } from '../db/tables.ts';
import { cleaningNotes } from '../text/clean.ts';
import { skillFieldsIn } from '../text/documents/front-matter.ts';
import { readDocument } from '../text/documents/read-document.ts';
import { ApprovalNeeded, reasonToAsk } from './approval.ts';
import { supersede } from './forget.ts';
import { recordHandoff, type Session } from './handoffs.ts';
import { isAboutTheUser, isNote } from './naming.ts';
import { findMemory, memoriesNamed } from './read.ts';
import { inheritedIn } from './repos.ts';
import { labelOf, toMemory } from './rows.ts';
import { type Saved, saveMemory } from './save.ts';
import { SCOPE_ORDER, type View, viewFor } from './scopes.ts';
import { type MemoryTx, writeMemories, type Writer } from './transaction.ts';

type Draft = RouteRequest<'saveMemory'> & Pick<TransferRow, 'source_sha256'> & Partial<Session>;

export async function memorize(writer: Writer, given: Draft, writeId?: string): Promise<SavedMemory> {
  const view = await viewFor(writer, { ...given, kb: undefined });
  const { draft, note } = given.format ? readDocument({ ...given, format: given.format }) : { draft: given };
  const namesakes = (draft.uri ? await memoriesNamed(writer, view, draft.uri) : []).filter((row) => !row.deleted_at);
  const wantedKb = given.kb && (await requireKb(writer, given.kb)).id;
  const existing = namesakes.find((memory) => !wantedKb || memory.kb_id === wantedKb);
  const title =
    draft.title || (draft.uri?.startsWith(SKILL_SCHEME) ? skillFieldsIn(draft.text).description : undefined);
  const outdated = await findOutdated(writer, given);
  // A successor is seen wherever the memory that it replaces was.
  const scope =
    given.scope ??
    (given.in_place ? existing?.scope : undefined) ??
    (outdated?.scope === 'global' ? 'global' : undefined);
  // Otherwise a shared memory would be replaced by a private one.
  const kb = given.kb ?? outdated?.kb_id ?? (given.in_place ? correctedKb(namesakes, scope) : undefined);
  // The correction of an inherited memory holds wherever that does. Standing orders and handoffs are each project's own.
  const target = outdated ?? (given.in_place ? existing : undefined);
  // A successor is a new memory, and a former identity's new memories are not seen here.
  const inherited = inheritedIn(view).filter((repo) => !outdated || !view.until?.[repo]);
  const isInherited = target && (scope ?? 'repo') === target.scope && inherited.includes(target.repo);
  const location =
    isInherited && !isBootUri(target.uri)
      ? { repo: target.repo, repos: [target.repo], branch: target.branch, until: view.until }
      : view;
  const resolved = {
    ...draft,
    title,
    scope,
    kb,
    cues: given.cues,
    files: given.files,
    pinned: given.pinned ?? (outdated?.pinned_at && !given.format ? true : undefined),
    package: location === view ? given.package : undefined,
  };
  const write = async (tx: MemoryTx): Promise<Saved> => {
    const earlier = writeId && (await findApplied(tx, writeId));
    if (earlier) return earlier;
    const saved = await saveMemory(tx, resolved, location);
    const { id, uri, version, origin } = saved.row;
    if (given.if_new && given.uri && saved.status === 'updated')
      throw new MemhubError('conflict', `Another memory has the URI ${uri} there.`, 'Nothing was saved.');
    if (saved.status !== 'unchanged') await audit(tx, `memory.${saved.status}`, id, { version, origin });
    if (outdated?.id === id) {
      throw new MemhubError(
        'invalid_input',
        `${outdated.uri} cannot supersede itself.`,
        'To correct it, save the new text to its URI, and supersede nothing.',
      );
    }
    if (outdated) await supersede(tx, outdated.id, id);
    if (given.by_agent) await requireNoApproval(tx, view, saved, outdated);
    if (given.session) await recordHandoff(tx, saved, { ...given, session: given.session });
    if (writeId) {
      const applied = { ...newRow(tx), id: writeId, memory_id: id, status: saved.status };
      await tx.db.insertInto('applied_writes').values(applied).execute();
    }
    return saved;
  };
  const kbs = [wantedKb || kb || defaultKbOf(writer), ...(outdated ? [outdated.kb_id] : [])];
  const { row, status } = await writeMemories(writer, write, kbs);
  const isNarrower =
    existing &&
    row.uri !== HANDOFF_URI &&
    (existing.kb_id === row.kb_id || !view.sharedKbs.includes(row.kb_id)) &&
    SCOPE_ORDER[existing.scope] > SCOPE_ORDER[row.scope];
  const isAddition = isNarrower && row.uri === PREFERENCES_URI;
  const twin =
    status === 'created' &&
    isNote(row) &&
    namesakes.find(({ kb_id }) => kb_id !== row.kb_id && view.sharedKbs.includes(kb_id));
  const notes = [
    note,
    ...(given.format ? [] : cleaningNotes(given)),
    lostCues(given, row) && CUES_CUT_NOTE,
    twin && (await twinNote(writer, twin)),
    isAddition &&
      `Here it adds to the ${existing.scope} memory with this URI. To change that one, save with the scope ${existing.scope}.`,
  ].filter((each) => typeof each === 'string');
  return {
    ...toMemory(row),
    status,
    ...(isNarrower && !isAddition && { overrides: existing.scope }),
    ...(outdated && { supersedes: labelOf(outdated) }),
    ...(notes.length > 0 && { notes }),
  };
}

/** Too many or too long, by themselves or with those that the memory had. */
function lostCues({ cues = [] }: Draft, saved: Row<'memories'>): boolean {
  return fitCues([...JSON.parse(saved.cues), ...cues]).isCut;
}

/** Where the memory lies that a save to its URI corrects. A user's standing orders and handoffs stay their own. */
function correctedKb(namesakes: Row<'memories'>[], scope: Scope | undefined): string | undefined {
  const corrected = namesakes.find((memory) => memory.scope === scope);
  return corrected && !isAboutTheUser(corrected.uri) && corrected.uri !== HANDOFF_URI ? corrected.kb_id : undefined;
}

async function twinNote(actor: Actor, { kb_id }: Row<'memories'>): Promise<string> {
  const { name } = await requireKb(actor, kb_id);
  return `The knowledge base "${name}" has this URI too, unchanged. To change that one, save to that knowledge base.`;
}

async function requireNoApproval(
  tx: Actor,
  view: View,
  { row, status, isUnpinned }: Saved,
  outdated?: Row<'memories'>,
): Promise<void> {
  const change = status === 'created' ? 'add' : 'correct';
  const reason =
    (status === 'unchanged' ? undefined : await reasonToAsk(tx, view, row, change, isUnpinned)) ??
    (outdated && (await reasonToAsk(tx, view, outdated, 'remove')));
  if (reason) throw new ApprovalNeeded(reason, row, outdated);
}

async function findOutdated(actor: Actor, { supersedes, ...draft }: Draft): Promise<Row<'memories'> | undefined> {
  return supersedes
    ? findMemory(actor, { ...draft, ref: supersedes, scope: undefined, kb: undefined }, 'any')
    : undefined;
}

export function handOff(writer: Writer, draft: RouteRequest<'saveHandoff'>, writeId?: string): Promise<SavedMemory> {
  const scope = draft.repo && draft.branch ? 'branch' : undefined;
  const session = draft.session ?? draft.origin ?? 'api';
  return memorize(writer, { ...draft, uri: HANDOFF_URI, title: 'Handoff', scope, session }, writeId);
}

async function findApplied(tx: Actor, writeId: string): Promise<Saved | undefined> {
  const { db, user } = tx;
  const found = await db
    .selectFrom('applied_writes')
    .innerJoin('memories', 'memories.id', 'applied_writes.memory_id')
    .selectAll('memories')
    .select('applied_writes.status')
    .where('applied_writes.owner_id', '=', user.id)
    .where('applied_writes.id', '=', writeId)
    .executeTakeFirst();
  if (found) await requireKb(tx, found.kb_id);
  return found && { row: found, status: found.status };
}
