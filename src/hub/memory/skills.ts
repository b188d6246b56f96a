// A skill is a memory at `skill://NAME` whose title says when to use it. So it has versions, scopes and an export.
import type { Skill } from '../../protocol/documents.ts';
import { MemhubError } from '../../protocol/errors.ts';
import type { Memory, MemoryRef } from '../../protocol/memories.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { SKILL_SCHEME } from '../../protocol/uris.ts';
import type { Actor } from '../accounts/actor.ts';
import { mapPage, newestFirst } from '../db/paging.ts';
import { skillFieldsIn } from '../text/documents/front-matter.ts';
import { forgetMemory } from './forget.ts';
import { memorize } from './memorize.ts';
import { slugOf } from './naming.ts';
import { currentMemories, findMemory, isUnder, memoriesNamed } from './read.ts';
import { SUMMARY_COLUMNS, toMemory, toSummary } from './rows.ts';
import { viewFor } from './scopes.ts';
import type { Writer } from './transaction.ts';

export async function saveSkill(writer: Writer, draft: RouteRequest<'saveSkill'>): Promise<RouteOutput<'saveSkill'>> {
  const name = draft.name ?? skillFieldsIn(draft.text).name;
  if (!name)
    throw new MemhubError(
      'invalid_input',
      'A skill needs a name.',
      'Give `name`, or a "name:" line in its front matter.',
    );
  return asSkill(await memorize(writer, { ...draft, uri: uriOf(name), title: draft.description }));
}

export async function listSkills(
  actor: Actor,
  request: RouteRequest<'listSkills'>,
): Promise<RouteOutput<'listSkills'>> {
  const skills = currentMemories(actor.db, await viewFor(actor, request))
    .select(SUMMARY_COLUMNS)
    .where(isUnder(SKILL_SCHEME));
  return mapPage(await newestFirst(skills, 'updated_at', request), (row) => asSkill(toSummary(row)));
}

export async function getSkill(actor: Actor, request: RouteRequest<'getSkill'>): Promise<Skill> {
  return asSkill(toMemory(await findMemory(actor, await refOf(actor, request), 'live')));
}

export async function forgetSkill(
  writer: Writer,
  request: RouteRequest<'forgetSkill'>,
): Promise<RouteOutput<'forgetSkill'>> {
  return forgetMemory(writer, await refOf(writer, request));
}

function uriOf(name: string): string {
  return SKILL_SCHEME + slugOf(name.replace(SKILL_SCHEME, ''));
}

/** By its id; by its name as it was saved, with `memorize` too; or by the name that `saveSkill` makes of that. */
async function refOf(actor: Actor, { name, ...request }: RouteRequest<'getSkill'>): Promise<MemoryRef> {
  const view = await viewFor(actor, request);
  for (const ref of [name, SKILL_SCHEME + name]) {
    if ((await memoriesNamed(actor, view, ref)).some(({ uri }) => uri.startsWith(SKILL_SCHEME)))
      return { ...request, ref };
  }
  return { ...request, ref: uriOf(name) };
}

function asSkill<Saved extends Pick<Memory, 'uri' | 'title'>>(
  memory: Saved,
): Saved & Pick<Skill, 'name' | 'description'> {
  return { ...memory, name: memory.uri.slice(SKILL_SCHEME.length), description: memory.title };
}
