import { existsSync } from 'node:fs';
import { resolveUserPath } from '../../client/paths.ts';
import { findRepository, normaliseRemote } from '../../client/repository.ts';
import { defineCommand, type Group } from '../command.ts';
import { columns, indented, MARKS } from '../style.ts';

const status = defineCommand({
  purpose: "Show this repository's identity and branch.",
  args: {},
  examples: ['memhub repo status'],
  async run({ workspace }) {
    const { repo = null, branch = null, project = null } = (await workspace()).place;
    return { repo, branch, project };
  },
  text: ({ repo, branch, project }) =>
    repo
      ? columns([
          ['Repository', repo],
          ['Branch', branch ?? ''],
          ['Project', project ?? ''],
        ])
      : 'This folder is in no git repository, so new memories are global.',
});

const link = defineCommand({
  purpose: "Join another repository's memories and rules to this one's, as after a move or a rename.",
  args: {
    other: {
      type: 'positional',
      required: true,
      description: 'Its remote, its folder (even a former one), or its name in `memhub list --all`',
    },
  },
  examples: ['memhub repo link git@example.com:acme/old-name.git', 'memhub repo link ~/old/place'],
  async run({ args, workspace }) {
    const { hub, place } = await workspace();
    return hub.call('linkRepo', { other: identityFrom(args.other), ...place });
  },
  text: ({ repos }) => `${MARKS.ok} These are now one repository:\n${indented(repos.join('\n'))}`,
});

const unlink = defineCommand({
  purpose: 'Unlink this repository from those that were linked to it. Each memory stays with the one it was saved in.',
  args: {},
  examples: ['memhub repo unlink'],
  async run({ workspace }) {
    const { hub, place } = await workspace();
    return hub.call('unlinkRepo', place);
  },
  text: ({ repos }) => `${MARKS.ok} ${repos[0]} is no longer linked to another repository.`,
});

export const command: Group = {
  defaultCommand: 'status',
  purpose:
    'A repository is identified by its remote, or else by its git folder. It keeps its memories when the remote changes.',
  commands: { status, link, unlink },
};

function identityFrom(other: string): string {
  if (other.startsWith('folder:')) return other;
  const path = resolveUserPath(other);
  const present = existsSync(path) ? findRepository(path)?.place.repo : undefined;
  if (present) return present;
  if (/^([./~]|[a-z]:[\\/])/i.test(other)) return `folder:${path.replace(/\/\.git$/, '')}/.git`;
  return normaliseRemote(other) ?? normaliseRemote(`https://${other}`) ?? other;
}
