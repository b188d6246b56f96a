// An accepted lesson is a private note of its project, whose origin names its session.
import type { Memory } from '../../../protocol/memories.ts';
import type { Proposal } from '../../../protocol/proposals.ts';
import type { Actor } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row } from '../../db/tables.ts';
import { locateRepo } from '../../memory/repos.ts';
import { saveMemory } from '../../memory/save.ts';
import type { MemoryTx } from '../../memory/transaction.ts';
import { close, type StoredLesson } from '../proposals/rows.ts';

const SESSION_ORIGIN = 'session://';

export async function acceptLesson(tx: MemoryTx, proposal: Row<'proposals'>, edited?: string): Promise<Proposal> {
  const { repo, project, session_id, lesson } = proposal;
  const { cues, files, said_at }: StoredLesson = JSON.parse(lesson!);
  const location = repo ? { ...(await locateRepo(tx, repo)), project: project ?? undefined } : { repos: [] };
  // It is as old as its evidence, so that it does not replace a note that was saved since.
  const created_at = edited === undefined && Date.parse(said_at) < Date.now() ? said_at : undefined;
  const draft = { text: edited ?? proposal.text, cues, files, origin: SESSION_ORIGIN + session_id, created_at };
  const { row, status } = await saveMemory(tx, draft, location);
  await audit(tx, `memory.${status}`, row.id, { version: row.version, origin: 'learn' });
  return { ...(await close(tx, proposal, 'promoted', row.id)), text: row.text, uri: row.uri };
}

/** An edit has an origin of its own, so earlier versions count too. */
export async function withSession({ db }: Actor, memory: Memory): Promise<Memory> {
  const first = db.selectFrom('memory_versions').select('origin').where('memory_id', '=', memory.id).orderBy('version');
  const { origin } = (memory.version > 1 && (await first.limit(1).executeTakeFirst())) || memory;
  return origin.startsWith(SESSION_ORIGIN) ? { ...memory, learnt_from: origin.slice(SESSION_ORIGIN.length) } : memory;
}
