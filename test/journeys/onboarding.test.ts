// A colleague's way from a hub's install command to a shared memory.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newcomer } from '../support/installing.ts';
import { describeWith, PROGRAMS } from '../support/programs.ts';
import { serve } from '../support/serving.ts';
import { callerOf } from '../support/team.ts';
import { onTerminal } from '../support/terminal.ts';
import { eventually, newUser, write } from '../support/user.ts';

const SETUP = ['setup', '--yes', '--agent', 'claude'];
const USER_CODE = /\b[A-Z]{4}-[A-Z]{4}\b/;
const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';

/** A served hub where `one` has shared a memory, and a machine of `two` with memhub installed from it. */
async function colleagueOfATeam() {
  const server = newUser({ spawn: true });
  const hub = await serve(server);
  const admin = callerOf(hub.url, (await server.json(['key', 'create'])).api_key);
  await server.json(['kb', 'create', 'team', '--visibility', 'team', '--team-role', 'writer']);
  async function join(name) {
    await admin.call('POST', '/users', { name });
    return callerOf(hub.url, (await admin.call('POST', '/keys', { user: name })).api_key);
  }
  const [one, two] = [await join('one'), await join('two')];
  await one.save(REFUNDS, { kb: 'team' });

  const user = newcomer({ programs: ['node', 'curl', ...(PROGRAMS.tmux ? ['tmux'] : [])] });
  const installed = await user.exec(['sh', '-c', `curl -fsSL ${hub.url}/cli/install.sh | sh`]);
  expect(installed).toMatchObject({ code: 0, stdout: expect.stringContaining('memhub setup') });
  const decide = (code, approve) => two.call('POST', `/auth/devices/${code}`, { approve });
  return { hub, two, user, decide };
}

describeWith(['curl'], 'installed from a hub', () => {
  test("setup signs in to it, the hook recalls a colleague's memory, and a revoked key is replaced", async () => {
    const { hub, two, user } = await colleagueOfATeam();
    await user.json(['memorize', '--scope', 'global', 'staging DB is on port 6543']);
    const BROWSER = write(`${user.bin}/browser`, '#!/bin/sh\n', 0o755);
    async function setUpInBrowser() {
      const setup = user.start([...user.command, ...SETUP, '--json'], { env: { BROWSER } });
      const address = await eventually(() => /http\S+\/oauth\/authorize\S+/.exec(setup.output.stderr)[0]);
      const page = (await fetch(address, { redirect: 'manual' })).headers.get('location');
      const { state, ...request } = Object.fromEntries(new URLSearchParams(page.split('?')[1]));
      const { code } = await two.call('POST', '/auth/authorizations', request);
      await fetch(`${request.redirect_uri}?${new URLSearchParams({ code, state })}`);
      return JSON.parse((await setup.done).stdout);
    }

    const result = await setUpInBrowser();
    expect(result).toMatchObject({ ok: true, base_url: hub.url, user: { name: 'two' }, sync_advised: true });
    expect(result.next_steps.join()).toContain('memhub sync');
    expect(await user.recalled('do refund webhooks need an idempotency key?')).toContain('3 days');
    await user.json(['sync', '--yes']);
    expect(await two.finds('staging DB port')).toHaveLength(1);

    const savedKey = () => user.readJson('.memhub/credentials.json').api_key;
    const first = savedKey();
    await two.call('DELETE', `/keys/${(await callerOf(hub.url, first).call('GET', '/auth/me')).key.id}`);
    expect(await setUpInBrowser()).toMatchObject({ ok: true, sync_advised: false });
    expect(savedKey()).not.toBe(first);
  });

  test('a script waits for nobody, can bring a key, and can stay local for good', async () => {
    const { hub, two, user } = await colleagueOfATeam();
    expect(await user.error(SETUP)).toMatchObject({ code: 'auth_failed', hint: expect.stringContaining('--device') });
    expect(existsSync(user.path('.claude'))).toBe(false);

    await user.json(['list']);
    const withKey = await user.json(SETUP, { env: { MEMHUB_API_KEY: two.key } });
    // The local store is there, but empty.
    expect(withKey).toMatchObject({ base_url: hub.url, user: { name: 'two' }, sync_advised: false });

    await user.json([...SETUP, '--local']);
    expect(await user.json(SETUP)).toMatchObject({ ok: true, hub: 'local' });
    expect(await user.json(['login', '--with-api-key'], { input: two.key })).toMatchObject({ base_url: hub.url });
  });

  test('a refused sign-in connects nothing, and neither does a hub that is down', async () => {
    const { hub, user, decide } = await colleagueOfATeam();
    const setup = user.start([...user.command, ...SETUP, '--device', '--json']);
    await decide(await eventually(() => USER_CODE.exec(setup.output.stderr)[0]), false);
    expect(JSON.parse((await setup.done).stdout)).toMatchObject({ ok: false, blocking_reason: 'auth_failed' });
    for (const path of ['.claude', '.memhub/credentials.json']) expect(existsSync(user.path(path))).toBe(false);

    await hub.stop();
    expect((await user.error([...SETUP, '--device'])).code).toBe('server_unreachable');
  });
});

describeWith(['curl', 'tmux'], 'installed from a hub, on a terminal', () => {
  test('the wizard offers that hub first', async () => {
    const { hub, user, decide } = await colleagueOfATeam();
    const terminal = await onTerminal(user, 'setup --agent claude');
    await terminal.answer(`On ${hub.url}`, 'Enter');
    await terminal.answer('What should go to that hub?', 'Enter');
    await terminal.answer('Go ahead?', 'Enter');
    await decide(USER_CODE.exec(await terminal.shows(USER_CODE))[0], true);
    const screen = await terminal.exits(0);
    for (const text of [', as two', `Team: ${hub.url}, in step`]) expect(screen).toContain(text);
    expect(screen).not.toContain('memhub sync');
  });
});
