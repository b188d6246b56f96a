// What a client needs to check a project's memories against its checkout.
import { type Expression, expressionBuilder, sql, type SqlBool } from 'kysely';
import type { Page } from '../../../protocol/fields.ts';
import type { NoteReferences, SourcedDocument } from '../../../protocol/references.ts';
import type { RouteOutput, RouteRequest } from '../../../protocol/routes.ts';
import { reachableKbs } from '../../accounts/access.ts';
import type { Actor } from '../../accounts/actor.ts';
import { mapPage, newestFirst } from '../../db/paging.ts';
import type { Tables } from '../../db/tables.ts';
import { referencesIn } from '../../text/references.ts';
import { hasOwnTitle } from '../naming.ts';
import { currentMemories, isUnder } from '../read.ts';
import { type View, viewFor } from '../scopes.ts';
import { countReported } from './stale-names.ts';

/** A global note's paths, and those of a project around this one, say nothing about this repository. */
function isOwnNote({ repos }: View): Expression<SqlBool> {
  return expressionBuilder<Tables, 'memories'>()('repo', 'in', repos).and('document_format', 'is', null);
}

/** A `file://` URI means the same file in any scope, but only on its owner's machine. */
function sourcesOf({ user }: Actor, { repos }: View): Expression<SqlBool>[] {
  const { and, eb } = expressionBuilder<Tables, 'memories'>();
  const hasSource = eb('source_sha256', 'is not', null);
  return [
    and([hasSource, isUnder('repo://'), eb('repo', 'in', repos)]),
    and([hasSource, isUnder('file:///'), eb('owner_id', '=', user.id)]),
  ];
}

export async function listNoteReferences(
  actor: Actor,
  request: RouteRequest<'listNoteReferences'>,
): Promise<Page<NoteReferences>> {
  // A new tag or title makes a version too, and does not say that the text still holds.
  const firstWritten = sql<string | null>`(select min(earlier.updated_at) from memory_versions as earlier
    where earlier.memory_id = memories.id and earlier.text = memories.text)`;
  const view = await viewFor(actor, request);
  const notes = currentMemories(actor.db, view)
    .where(isOwnNote(view))
    .select(['id', 'version', 'title', 'text', 'files', 'package', 'created_at', 'updated_at'])
    .select(firstWritten.as('first_written'));
  return mapPage(await newestFirst(notes, 'created_at', request), (note) => {
    const { paths, symbols } = referencesIn(hasOwnTitle(note) ? `${note.title}\n${note.text}` : note.text);
    return {
      id: note.id,
      version: note.version,
      written_at: note.first_written ?? note.updated_at,
      package: note.package,
      files: JSON.parse(note.files),
      paths,
      symbols,
    };
  });
}

export async function listSourcedDocuments(
  actor: Actor,
  request: RouteRequest<'listSourcedDocuments'>,
): Promise<Page<SourcedDocument>> {
  const kbs = await reachableKbs(actor);
  const view = await viewFor(actor, request);
  const documents = currentMemories(actor.db, view)
    .where(({ or }) => or(sourcesOf(actor, view)))
    .select(['id', 'version', 'uri', 'scope', 'tags', 'created_at', 'updated_at', 'source_sha256', 'kb_id']);
  return mapPage(await newestFirst(documents, 'created_at', request), ({ kb_id, tags, source_sha256, ...rest }) => {
    const { role, visibility } = kbs.find(({ id }) => id === kb_id)!;
    const access = visibility === 'private' ? 'private' : role === 'reader' ? 'read' : 'shared';
    return { ...rest, tags: JSON.parse(tags), source_sha256: source_sha256!, access };
  });
}

export async function summariseReferences(
  actor: Actor,
  place: RouteRequest<'summariseReferences'>,
): Promise<RouteOutput<'summariseReferences'>> {
  const view = await viewFor(actor, place);
  const summary = { memories: 0, updated_at: null as string | null, marks: await countReported(actor, place) };
  // One at a time, since no index serves an `or` of them, and this runs after every prompt.
  for (const isChecked of [isOwnNote(view), ...sourcesOf(actor, view)]) {
    const { count, latest } = await currentMemories(actor.db, view)
      .where('id', 'in', actor.db.selectFrom('memories').select('id').where(isChecked))
      .select(({ fn }) => [fn.countAll().as('count'), fn.max('updated_at').as('latest')])
      .executeTakeFirstOrThrow();
    summary.memories += Number(count);
    if (latest > (summary.updated_at ?? '')) summary.updated_at = latest;
  }
  return summary;
}
