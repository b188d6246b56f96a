import { noteKbName } from '../../client/git-kb/choice.ts';
import { MemberRole } from '../../protocol/accounts.ts';
import type { KnowledgeBase } from '../../protocol/documents.ts';
import { counted } from '../../protocol/text.ts';
import { isGitKb } from '../../protocol/uris.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { type Command, defineCommand, type Group } from '../command.ts';
import { usageError } from '../parse.ts';
import { awaitCopy, findOriginal, requireUser } from '../team/knowledge-bases.ts';
import { messages } from '../terminal.ts';
import { accent, columns, dim, lines, MARKS } from '../style.ts';

const KB = { kb: { type: 'positional', required: true, description: 'Its name or id' } } as const;
const USER = { user: { type: 'positional', required: true, description: "The user's name or id" } } as const;
const KB_OPTIONS = {
  visibility: {
    type: 'enum',
    options: ['private', 'members', 'team'] as KnowledgeBase['visibility'][],
    description: 'Who can read it: you, its members, or every user (default: private)',
  },
  'team-role': {
    type: 'enum',
    options: ['reader', 'writer'] as ('reader' | 'writer')[],
    description: 'With the visibility team: what everyone may do (default: reader)',
  },
  description: { type: 'string', valueHint: 'TEXT', description: 'What belongs in it' },
} as const;

const list = defineCommand({
  purpose: 'List the knowledge bases that you can read.',
  args: {},
  examples: ['memhub kb list'],
  run: async ({ workspace }) => (await workspace()).hub.call('listKnowledgeBases', { limit: 1000 }),
  text: ({ items }) =>
    columns(
      items.map((kb) => [
        kb.name,
        audienceOf(kb),
        `your role: ${kb.role ?? 'owner'}`,
        counted(kb.memories, 'memory', 'memories'),
        dim(kb.id),
        kb.agents_in?.length ? `your agents save to it in ${kb.agents_in.join(', ')}` : '',
      ]),
    ),
});

const create = defineCommand({
  purpose: 'Create a knowledge base.',
  args: { name: { type: 'positional', required: true, description: 'What --kb calls it' }, ...KB_OPTIONS },
  examples: ['memhub kb create team --visibility team --team-role writer', 'memhub kb create payments'],
  async run({ args: { name, visibility, description, 'team-role': team_role }, workspace }) {
    const here = await workspace();
    const hub = isShared(visibility) ? here.accountHub : here.hub;
    const created = await hub.call('createKnowledgeBase', { name, visibility, description, team_role });
    noteKbName(here.hub, name);
    await awaitCopy(here, { hub, kb: created.id });
    return created;
  },
  text: (kb) =>
    lines(
      `${MARKS.ok} Created ${accent(kb.name)}: ${audienceOf(kb)}.`,
      `  To save to it: memhub memorize --kb ${quoteForSh(kb.name)} TEXT`,
      isGitKb(kb.name) && '  While it has this name, that writes no file in a repository.',
    ),
});

const set = defineCommand({
  purpose: 'Rename or describe a knowledge base, or change who can read it. Making it private removes its members.',
  args: { ...KB, name: { type: 'string', description: 'A new name' }, ...KB_OPTIONS },
  examples: ['memhub kb set payments --visibility team'],
  async run({ args: { kb: wanted, name, visibility, description, 'team-role': team_role }, workspace }) {
    const here = await workspace();
    const { hub, kb } = await findOriginal(here, wanted, isShared(visibility));
    const changed = await hub.call('changeKnowledgeBase', { kb, name, visibility, description, team_role });
    noteKbName(here.hub, name);
    await awaitCopy(here, { hub, kb: changed.id });
    if (hub === here.teamHub && visibility === 'private')
      messages.info(`It stays on the team's hub. To get it here: memhub sync --kb ${quoteForSh(changed.name)}`);
    return changed;
  },
  text: (kb) => `${MARKS.ok} ${accent(kb.name)}: ${audienceOf(kb)}.`,
});

const members = defineCommand({
  purpose: "List a knowledge base's members.",
  args: KB,
  examples: ['memhub kb members payments'],
  async run({ args, workspace }) {
    const { hub, kb } = await findOriginal(await workspace(), args.kb);
    return hub.call('listMembers', { kb });
  },
  text: ({ items }) => columns(items.map(({ name, role }) => [name, role])),
});

const share = defineCommand({
  purpose: 'Add a member, or change their role. A private knowledge base becomes one for its members.',
  args: { ...KB, ...USER, role: { type: 'enum', options: MemberRole.options, description: '(default: reader)' } },
  examples: ['memhub kb share payments dev@example.com --role writer'],
  async run({ args: { kb: wanted, user, role }, workspace }) {
    const here = await workspace();
    // A mistyped name must not move a private one.
    if (here.teamHub) await requireUser(here.teamHub, user);
    const { hub, kb } = await findOriginal(here, wanted, true);
    return hub.call('setMember', { kb, user, role });
  },
  text: ({ name, role }) => `${MARKS.ok} ${accent(name)} now has the role ${role} there.`,
});

const unshare = defineCommand({
  purpose: 'Remove a member, or leave.',
  args: { ...KB, ...USER },
  examples: ['memhub kb unshare payments dev@example.com'],
  async run({ args: { kb: wanted, user }, workspace }) {
    const here = await workspace();
    const { hub, kb } = await findOriginal(here, wanted);
    const removed = await hub.call('removeMember', { kb, user });
    await awaitCopy(here, { hub, kb });
    return removed;
  },
  text: ({ name, remaining_role }) =>
    lines(
      `${MARKS.ok} ${accent(name)} is no longer a member.`,
      remaining_role && `  It is the whole team's, so they keep the role ${remaining_role}.`,
    ),
});

function choosing(allowed: boolean, purpose: string): Command {
  return defineCommand({
    purpose,
    args: KB,
    examples: [`memhub kb ${allowed ? 'allow' : 'disallow'} team`],
    async run({ args: { kb }, workspace }) {
      const { hub, place } = await workspace();
      return { ...(await hub.call('allowKb', { kb, allowed, ...place })), repo: place.repo };
    },
    text: ({ name, repo }) =>
      `${MARKS.ok} In ${repo}, your agents ${allowed ? 'may save' : 'need your approval to save'} to ${accent(name)}.`,
  });
}

const chooseDefault = defineCommand({
  purpose:
    "Show or choose where this repository's new notes go, your agents' too, with no approval.\nGlobal, branch and pinned notes, standing orders, handoffs and documents stay private.",
  args: { kb: { ...KB.kb, required: false, description: 'Its name or id, or git; your private one ends the choice' } },
  examples: ['memhub kb default team', 'memhub kb default git', 'memhub kb default private'],
  async run({ args: { kb }, workspace }) {
    const { hub, place, root } = await workspace();
    if (!root || place.is_home)
      throw usageError('A default is chosen for a git repository, and this folder is in none.', 'Run it in one.');
    if (kb === undefined) return { ...(await hub.call('getRepoDefault', place)), repo: place.repo };
    return { ...(await hub.call('chooseRepoDefault', { kb, ...place })), repo: place.repo };
  },
  text: ({ kb, is_lost, repo }) =>
    lines(
      kb
        ? `In ${repo}, your new notes and your agents' go to ${accent(kb.name)}. For a private one, add --kb private.`
        : `In ${repo}, new notes are private.`,
      is_lost &&
        `${MARKS.warn} You can no longer write to the one that you chose. To end that choice: memhub kb default private`,
    ),
});

const remove = defineCommand({
  purpose: 'Remove an empty knowledge base.',
  args: KB,
  examples: ['memhub kb remove payments'],
  async run({ args, workspace }) {
    const here = await workspace();
    const { hub, kb } = await findOriginal(here, args.kb);
    const removed = await hub.call('removeKnowledgeBase', { kb });
    await awaitCopy(here, { hub, kb: removed.id });
    return removed;
  },
  text: ({ name }) => `${MARKS.ok} Removed ${accent(name)}.`,
});

export const command: Group = {
  purpose:
    'Every memory is in a knowledge base. Your default one is private; agents recall from all that you can read.',
  commands: {
    list,
    create,
    set,
    members,
    share,
    unshare,
    default: chooseDefault,
    allow: choosing(true, 'Let your agents in this repository save to a shared knowledge base without your approval.'),
    disallow: choosing(false, 'Undo `kb allow`.'),
    remove,
  },
  defaultCommand: 'list',
};

function isShared(visibility: KnowledgeBase['visibility'] = 'private'): boolean {
  return visibility !== 'private';
}

function audienceOf({ visibility, team_role, team_copy }: KnowledgeBase): string {
  if (team_copy) return "the team's";
  if (visibility === 'team') return team_role === 'writer' ? 'everyone reads and writes' : 'everyone reads';
  return visibility === 'members' ? 'for its members' : 'private';
}
