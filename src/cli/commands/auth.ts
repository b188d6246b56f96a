import { HubClient } from '../../client/hub-client.ts';
import { checkKey, forgetKey, revokeOwnKey, signedInHub } from '../../client/login.ts';
import { withoutProxyKey } from '../../client/target.ts';
import { readTeam } from '../../client/team/team.ts';
import { messageOf } from '../../protocol/errors.ts';
import { defineCommand, type Group } from '../command.ts';
import { connectionOf, hubText, keyText } from '../connection.ts';
import { columns, lines, MARKS } from '../style.ts';
import { leaveTeamAndSay } from '../team/leave.ts';
import { messages } from '../terminal.ts';

/** Short, since logging out must work with the hub gone. */
const REVOKE_MS = 5000;

const status = defineCommand({
  purpose: 'Show the hub, the user and the key in use.',
  args: {},
  examples: ['memhub auth status', 'memhub me --json'],
  async run({ workspace }) {
    const { hub, teamHub, accountHub } = await workspace();
    const { me, error } = await checkKey(accountHub);
    const { key, base_url } = connectionOf(accountHub.target);
    const team = teamHub && { url: base_url! };
    return { ok: !error, ...connectionOf(hub.target), team, key, user: me?.user ?? null, error };
  },
  text: (state) =>
    lines(
      columns([
        ['Hub', hubText(state)],
        ...(state.team ? [['Team', state.team.url]] : []),
        ['Key', keyText(state)],
        ['User', state.user ? `${state.user.name} (${state.user.role})` : 'unknown'],
      ]),
      state.error && lines(`${MARKS.fail} ${state.error.message}`, state.error.hint),
    ),
});

const logout = defineCommand({
  purpose:
    "Remove the saved key, with this machine's copy of a team's memories, and revoke the key if a sign-in made it.\nThe hub's address stays; `memhub setup --local` returns to the local hub.",
  args: { revoke: { type: 'boolean', default: true, description: 'Leave the key working on the hub' } },
  examples: ['memhub auth logout'],
  async run({ args, caller }) {
    if (withoutProxyKey(caller.env).MEMHUB_API_KEY) messages.warn('MEMHUB_API_KEY is set, and still applies.');
    const [signedIn, teamKey] = [args.revoke ? signedInHub() : undefined, readTeam()?.target.key];
    await leaveTeamAndSay();
    const revoked = signedIn ? await revokeOwnKey(new HubClient(signedIn, REVOKE_MS)).catch(warnOfLiveKey) : false;
    return { ok: true, removed: forgetKey() || teamKey !== undefined, revoked };
  },
  text: ({ removed, revoked }) =>
    removed ? `${MARKS.ok} The saved key is ${revoked ? 'revoked and removed' : 'removed'}.` : 'No key was saved.',
});

function warnOfLiveKey(error: unknown): false {
  messages.warn(`The key could not be revoked; do that in the hub's console. ${messageOf(error)}`);
  return false;
}

export const command: Group = {
  defaultCommand: 'status',
  purpose: 'The key that this machine uses.',
  commands: { status, logout },
};
