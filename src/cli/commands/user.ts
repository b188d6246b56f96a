import { UserRole } from '../../protocol/accounts.ts';
import { CONSOLE_PATH, type NewUser } from '../../protocol/sign-in.ts';
import { ageOf } from '../../protocol/text.ts';
import { quoteForSh } from '../../system/shell-quote.ts';
import { isLoopback } from '../../system/transport.ts';
import { defineCommand, type Group } from '../command.ts';
import { usageError } from '../parse.ts';
import { accent, columns, dim, lines, MARKS } from '../style.ts';

const USER = { user: { type: 'positional', required: true, description: "The user's name or id" } } as const;
const ROLE = { role: { type: 'enum', options: UserRole.options, description: 'An admin manages users' } } as const;

const add = defineCommand({
  purpose: 'Add a user, and print the one-time link with which they set a password.',
  args: { name: { type: 'positional', required: true, description: 'What they sign in with' }, ...ROLE },
  examples: ['memhub user add dev@example.com', 'memhub user add ops --role admin'],
  run: async ({ args: { name, role }, workspace }) => (await workspace()).accountHub.call('addUser', { name, role }),
  text: (user) => lines(`${MARKS.ok} Added ${accent(user.name)} (${user.role}).`, linkText(user), joinText(user)),
});

const list = defineCommand({
  purpose: "List the hub's users.",
  args: {},
  examples: ['memhub user list'],
  run: async ({ workspace }) => (await workspace()).accountHub.call('listUsers', { limit: 1000 }),
  text: ({ items }) =>
    columns(
      items.map((user) => [
        user.name,
        user.role,
        dim(`added ${ageOf(user.created_at)}`),
        user.disabled_at ? 'disabled' : user.has_password ? '' : 'no password yet',
      ]),
    ),
});

const set = defineCommand({
  purpose: "Change a user's role or name.",
  args: { ...USER, ...ROLE, name: { type: 'string', description: 'A new name' } },
  examples: ['memhub user set ops --role member'],
  async run({ args: { user, role, name }, workspace }) {
    if (!role && !name) throw usageError('There is nothing to change.', 'Give --role or --name.');
    return (await workspace()).accountHub.call('changeUser', { user, role, name });
  },
  text: ({ name, role }) => `${MARKS.ok} ${accent(name)} is ${role === 'admin' ? 'an admin' : 'a member'}.`,
});

const reset = defineCommand({
  purpose: 'Print a new link for a user to set a password with. The old password works until it is used.',
  args: USER,
  examples: ['memhub user reset ops'],
  run: async ({ args: { user }, workspace }) => (await workspace()).accountHub.call('resetPassword', { user }),
  text: linkText,
});

const disable = defineCommand({
  purpose: 'Shut a user out at once. Their memories, keys and memberships are kept.',
  args: USER,
  examples: ['memhub user disable ops'],
  run: async ({ args: { user }, workspace }) => (await workspace()).accountHub.call('disableUser', { user }),
  text: ({ name }) => `${MARKS.ok} Disabled ${accent(name)}. To undo it: memhub user enable ${quoteForSh(name)}`,
});

const enable = defineCommand({
  purpose: 'Let a disabled user in again.',
  args: USER,
  examples: ['memhub user enable ops'],
  run: async ({ args: { user }, workspace }) => (await workspace()).accountHub.call('enableUser', { user }),
  text: ({ name }) => `${MARKS.ok} Enabled ${accent(name)}. Their password and keys work again.`,
});

const remove = defineCommand({
  purpose: 'Remove a user, and revoke their keys. What they shared stays; nobody can read their private memories.',
  args: USER,
  examples: ['memhub user remove ops --yes'],
  async run({ args: { user }, workspace, confirm }) {
    const { accountHub: hub } = await workspace();
    await confirm(`Remove ${user}? This cannot be undone.`);
    return hub.call('removeUser', { user });
  },
  text: ({ name }) => `${MARKS.ok} Removed ${accent(name)}.`,
});

export const command: Group = {
  defaultCommand: 'list',
  purpose: 'Any hub can have several users. Every subcommand but `list` needs an admin.',
  commands: { add, list, set, reset, disable, enable, remove },
};

function linkText({ name, url }: NewUser): string {
  return lines(
    `${name} sets a password with this link, which works once and for a week:`,
    url,
    isLoopback(new URL(url)) &&
      dim(
        "It opens only on the hub's own machine. For others, set public_url there to an address that they can reach.",
      ),
  );
}

function joinText({ url }: NewUser): string {
  const hub = url.slice(0, url.lastIndexOf(`${CONSOLE_PATH}#`));
  return `They then connect their machine with: memhub setup --team ${quoteForSh(hub)}`;
}
