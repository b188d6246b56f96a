// A sample is one query against some of a project's past sessions: the pool that the hub gathers, with its labels.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { transcripts } from '../../src/agents/hosts/claude/sessions.ts';
import { turnsOf } from '../../src/agents/transcripts/turns.ts';
import { ensureOwner } from '../../src/hub/accounts/users.ts';
import { migrate } from '../../src/hub/db/migrate.ts';
import { openSqlite } from '../../src/hub/db/sqlite/sqlite.ts';
import { saveSessions } from '../../src/hub/memory/history/save.ts';
import { EFFORTS, gatherSessions } from '../../src/hub/recall/history/pool.ts';
import { Meaning } from '../../src/hub/recall/meaning/meaning.ts';
import { queryText } from '../../src/hub/recall/pipeline.ts';
import { sha256 } from '../../src/system/hash.ts';

/** A project's statistics mean nothing in its first week, so the gate must have seen such a history. */
const SMALL_SIZES = [1, 2, 4, 8];

async function draftsIn(hostFolder, group) {
  const drafts = [];
  for (const { source, session_id, read } of await transcripts.list({ hostFolder })) {
    if (!source.includes(`/${group}/`)) continue;
    const turns = [];
    for await (const turn of turnsOf(read(), { defaultTime: new Date(0).toISOString(), isOffLimits: () => false }))
      if (turn.entries.length > 0) turns.push(turn);
    const ended_at = turns.at(-1)?.setting.at;
    if (ended_at)
      drafts.push({ agent: 'claude', session_id, cwd: '', resume: '', ended_at, from_turn: 0, turns, files: [] });
  }
  return drafts;
}

/** A real prompt is asked of the sessions that had begun before it. */
function occasionsOf(label, at, sessions, drafts) {
  if (label.typed_in) {
    const own = drafts.find(({ session_id }) => session_id.startsWith(label.typed_in));
    const text = own?.turns.find((turn) => turn.at === label.at)?.entries.find(({ kind }) => kind === 'asked')?.text;
    const earlier = sessions.filter(
      ({ session_id, created_at }) => created_at < label.at && session_id !== own?.session_id,
    );
    return text ? [{ kind: 'typed', text, inView: earlier }] : [];
  }
  const keyOf = ({ session_id }) =>
    at % 3 > 0 && label.sessions[0] && session_id.startsWith(label.sessions[0]) ? '' : sha256(label.query + session_id);
  const few = sessions
    .toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
    .slice(0, SMALL_SIZES[at % SMALL_SIZES.length]);
  return [
    { kind: 'written', text: label.query, inView: sessions },
    { kind: 'small', text: label.query, inView: few },
  ];
}

export async function samplesOf(group, labels, hostFolder, model) {
  const folder = mkdtempSync(join(tmpdir(), 'mh-fit-'));
  const database = await openSqlite(join(folder, 'hub.db'), 'auto');
  try {
    const { db } = database;
    await migrate(database);
    const drafts = await draftsIn(resolve(hostFolder), group);
    await saveSessions({ db, user: await ensureOwner(db) }, drafts);
    const source = new Meaning(
      database,
      async () => model,
      () => {},
      console.error,
    );
    while ((await source.backfill()).remaining > 0);
    const sessions = await db.selectFrom('past_sessions').selectAll().execute();

    const samples = [];
    for (const [at, label] of labels.entries())
      for (const { kind, text: typed, inView } of occasionsOf(label, at, sessions, drafts)) {
        const isIn = (ids = [], { session_id }) => ids.some((id) => session_id.startsWith(id));
        const labelOf = (session) =>
          isIn(label.sessions, session) ? 'relevant' : isIn(label.tolerated, session) ? 'tolerated' : 'wrong';
        const [text, byNumber] = [
          queryText(typed),
          new Map(inView.map((session) => [session.number, labelOf(session)])),
        ];
        const sizes = new Map(inView.map(({ number, passages }) => [number, passages]));
        for (const mode of ['words', 'meaning'])
          for (const purpose of kind === 'written' ? ['search', 'hook'] : ['hook']) {
            const meaning = mode === 'meaning' ? source.of(text, purpose === 'hook' ? 'hook' : 'request') : undefined;
            const { pool } = await gatherSessions(db, { text, sizes, effort: EFFORTS[purpose], meaning });
            const rated = pool.filter(({ features }) => mode === 'words' || features.meaning);
            samples.push({
              group,
              kind,
              mode,
              purpose,
              hasAnswer: [...byNumber.values()].includes('relevant'),
              features: rated.map(({ features }) => features),
              labels: rated.map(({ number }) => byNumber.get(number)),
            });
          }
      }
    return samples;
  } finally {
    await database.db.destroy();
    rmSync(folder, { recursive: true });
  }
}
