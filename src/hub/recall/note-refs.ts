import { countBy } from 'es-toolkit';
import type { Actor } from '../accounts/actor.ts';
import type { Row } from '../db/tables.ts';
import { memoriesNamed } from '../memory/read.ts';
import type { View } from '../memory/scopes.ts';

const MAX_URI_BYTES = 120;

/** By id, what `get` takes for each note: its URI, unless that is long or opens another. Null for an overridden note. */
export async function refsOf(
  actor: Actor,
  view: View,
  notes: Pick<Row<'memories'>, 'id' | 'uri' | 'kb_id'>[],
): Promise<Map<string, string | null>> {
  const holders = await actor.db
    .selectFrom('memories')
    .select(['uri', 'kb_id', 'repo'])
    .where('uri', 'in', ['', ...notes.map(({ uri }) => uri)])
    .execute();
  const repos = new Set(['', ...view.repos, ...(view.parents ?? [])]);
  const counts = countBy(
    holders.filter(({ kb_id, repo }) => view.kbs.includes(kb_id) && repos.has(repo)),
    ({ uri }) => uri,
  );
  const refs = new Map<string, string | null>();
  for (const { id, uri, kb_id } of notes) {
    const opened = counts[uri]! > 1 && (await memoriesNamed(actor, view, uri)).find((row) => !row.deleted_at);
    if (!opened || opened.id === id) refs.set(id, Buffer.byteLength(uri) > MAX_URI_BYTES ? id : uri);
    else refs.set(id, opened.kb_id === kb_id && !opened.superseded_by ? null : id);
  }
  return refs;
}
