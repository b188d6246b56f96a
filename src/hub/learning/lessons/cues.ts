// A job that writes cues for notes that have none.
import type { SelectQueryBuilder } from 'kysely';
import * as z from 'zod';
import { MemhubError } from '../../../protocol/errors.ts';
import type { CuesJob, Learnt } from '../../../protocol/lessons.ts';
import type { Actor } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { Row, Tables } from '../../db/tables.ts';
import { ownSessions } from '../../memory/history/rows.ts';
import { hasOwnTitle } from '../../memory/naming.ts';
import { currentNotes } from '../../memory/read.ts';
import { contentOf, toCuesColumn } from '../../memory/rows.ts';
import { revise } from '../../memory/save.ts';
import { type View, viewFor } from '../../memory/scopes.ts';
import { writeMemories, type Writer } from '../../memory/transaction.ts';
import INSTRUCTIONS from './cues.md';
import { shortened } from './digest.ts';
import { element, estimateTokens, itemsIn, promptOf, Strings } from './prompt.ts';

const FORMAT = '{"notes":[{"number":1,"cues":["…"]}]}';
const [NOTE_CHARS, MAX_CUES, SAMPLE_PROMPTS] = [800, 4, 5];
const REPLY_TOKENS_PER_NOTE = 50;

const Answer = z.object({ number: z.coerce.number(), cues: Strings.refine((cues) => cues.length > 0) });

type Note = Row<'memories'>;

/** The user's own, which nobody else reads. A note whose cues were taken away stays without. */
export function notesWithoutCues({ db, user }: Actor, view: View): SelectQueryBuilder<Tables, 'memories', object> {
  return currentNotes(db, view)
    .where('memories.owner_id', '=', user.id)
    .where('memories.kb_id', 'not in', ['', ...view.sharedKbs])
    .where('memories.cues', '=', '[]')
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('memory_versions as earlier')
            .select('earlier.id')
            .whereRef('earlier.memory_id', '=', 'memories.id')
            .where('earlier.cues', '!=', '[]'),
        ),
      ),
    );
}

export function cuesJobFor(notes: Note[]): CuesJob {
  const tokens = estimateTokens(INSTRUCTIONS + notes.map(textOf).join('')) + REPLY_TOKENS_PER_NOTE * notes.length;
  return { kind: 'cues', notes: notes.map(({ id, version }) => ({ id, version })), tokens };
}

export async function cuesPrompt(actor: Actor, job: CuesJob): Promise<string> {
  const notes = await notesOf(actor, await viewFor(actor, { all: true }), job);
  if (notes.size === 0) throw new MemhubError('conflict', 'These notes have changed since.');
  const samples = await ownSessions(actor)
    .select('title')
    .where('repo', 'in', [...new Set([...notes.values()].map(({ repo }) => repo))])
    .orderBy('ended_at', 'desc')
    .limit(SAMPLE_PROMPTS)
    .execute();
  const data = [
    element('prompts', samples.map(({ title }) => title).join('\n')),
    ...[...notes].map(([number, note]) => element('note', textOf(note), ` number="${number}"`)),
  ];
  return promptOf(INSTRUCTIONS, data, FORMAT);
}

export async function storeCues(writer: Writer, job: CuesJob, reply: string): Promise<Learnt> {
  const answers = itemsIn(reply, 'notes', Answer);
  const view = await viewFor(writer, { all: true });
  return writeMemories(writer, async (tx) => {
    let cued = 0;
    for (const [number, note] of await notesOf(tx, view, job)) {
      const cues = toCuesColumn(answers.find((answer) => answer?.number === number)?.cues.slice(0, MAX_CUES) ?? []);
      if (cues === '[]') continue;
      // It keeps its time and its origin: nobody has said it again.
      const version = note.version + 1;
      await revise(tx, note, { ...contentOf(note), cues, version });
      await audit(tx, 'memory.updated', note.id, { version, origin: 'learn' });
      cued++;
    }
    return { proposals: [], dropped: [], cued };
  });
}

/** By their number in the prompt, without those that have changed since the plan. */
async function notesOf(actor: Actor, view: View, { notes }: CuesJob): Promise<Map<number, Note>> {
  const ids = ['', ...notes.map(({ id }) => id)];
  const rows = await notesWithoutCues(actor, view).selectAll().where('id', 'in', ids).execute();
  return new Map(
    notes.flatMap(({ id, version }, index) =>
      rows.filter((row) => row.id === id && row.version === version).map((row) => [index + 1, row] as const),
    ),
  );
}

function textOf(note: Note): string {
  return shortened(hasOwnTitle(note) ? `${note.title}\n${note.text}` : note.text, NOTE_CHARS);
}
