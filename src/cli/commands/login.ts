import { HubClient } from '../../client/hub-client.ts';
import { findOriginHub } from '../../client/origin-hub.ts';
import { displayPath, homePath } from '../../client/paths.ts';
import { loadSettings } from '../../client/settings.ts';
import { resolveTarget, withoutProxyKey } from '../../client/target.ts';
import { readTeam } from '../../client/team/team.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { defineCommand } from '../command.ts';
import { connectionOf, saveConnectionAndWarn } from '../connection.ts';
import { usageError } from '../parse.ts';
import { isUserPresent, obtainKey } from '../sign-in.ts';
import { MARKS } from '../style.ts';
import { readStdin } from '../stdin.ts';
import { joinTeam } from '../team/join.ts';
import { askSecret, messages } from '../terminal.ts';

const MAX_KEY_BYTES = 1024 * 1024;

interface ObtainedKey {
  apiKey: string | undefined;
  /** The hub made it for this machine, so logout may revoke it. */
  isFromSignIn: boolean;
}

export const command = defineCommand({
  purpose:
    'Sign in to a remote hub, and use it from now on. `memhub setup --local` goes back.\n' +
    "Without --base-url, it is your team's hub, the hub in use, or else the one that memhub was installed from.",
  args: {
    browser: { type: 'boolean', description: 'Sign in with a browser on this machine (default, if there is one)' },
    device: { type: 'boolean', description: 'Show a code to enter in a browser anywhere' },
    'with-api-key': { type: 'boolean', description: 'Read the key from standard input' },
  },
  examples: [
    'memhub login --base-url https://memhub.example.com',
    'memhub login --base-url https://memhub.example.com --device',
    'memhub login --base-url https://memhub.example.com --with-api-key < key.txt',
  ],
  async run({ args, caller: { flags, env }, interactive }) {
    const current = resolveTarget(flags, env);
    const team = readTeam();
    const isUnnamed = current.kind === 'local' && !flags.store;
    const likely = isUnnamed ? (team?.target ?? (env.MEMHUB_STORE ? undefined : await findOriginHub(env))) : undefined;
    const named = likely ? resolveTarget({ ...flags, baseUrl: likely.url }, env) : current;
    if (named.kind === 'local')
      throw usageError('Which hub? The local one needs no login.', 'Give its address with --base-url.');
    if ([args.browser, args.device, args['with-api-key'] || flags.apiKey].filter(Boolean).length > 1)
      throw usageError('--browser, --device and a key are different ways to sign in.', 'Give one of them.');
    const timeoutMs = (await loadSettings(env)).settings.request_timeout_ms;
    const asked = args.browser ? 'browser' : args.device ? 'device' : undefined;
    const envKey = withoutProxyKey(env).MEMHUB_API_KEY;

    async function findKey(url: string): Promise<ObtainedKey> {
      const given = (apiKey: string | undefined): ObtainedKey => ({ apiKey, isFromSignIn: false });
      if (args['with-api-key'] && !process.stdin.isTTY) return given(await readStdin(MAX_KEY_BYTES));
      if (args['with-api-key'] || flags.apiKey) return given(flags.apiKey ?? (await askSecret('API key')));
      // A script must not hang on a sign-in that nobody will complete.
      if (!asked && !interactive && (envKey || !isUserPresent(env))) return given(envKey);
      if (envKey) messages.warn('MEMHUB_API_KEY is set, and applies in place of a saved key.');
      return { apiKey: await obtainKey({ url, timeoutMs }, env, asked), isFromSignIn: true };
    }
    const { apiKey, isFromSignIn } = await findKey(named.url);
    if (!apiKey?.trim())
      throw usageError('No key was given.', 'Pipe it to `memhub login --with-api-key`, or sign in with --device.');

    const target = resolveTarget({ baseUrl: named.url, apiKey }, env);
    const hub = new HubClient(target, timeoutMs);
    const { me, error } = await (named.url === team?.target.url
      ? joinTeam(hub, isFromSignIn, team.syncsPrivate)
      : saveConnectionAndWarn(hub, isFromSignIn));
    if (error?.code === 'wrong_hub') throw MemhubError.from(error);
    if (error?.code === 'auth_failed')
      throw new MemhubError(error.code, error.message, 'Nothing was saved. Check the key and try again.');
    const { base_url, key } = connectionOf(target);
    return {
      ok: true,
      base_url,
      key: { ...key, source: 'credentials' },
      verified: me !== undefined,
      user: me?.user ?? null,
    };
  },
  text: ({ base_url, user }) =>
    user
      ? `${MARKS.ok} Signed in to ${base_url} as ${user.name}.`
      : `${MARKS.warn} Saved in ${displayPath(homePath('credentials'))}, unverified.`,
});
