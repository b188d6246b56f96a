import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { answer, mockServer, passTo } from '../support/servers.ts';
import { serve } from '../support/serving.ts';
import { newTeam } from '../support/team.ts';
import { eventually, newUser } from '../support/user.ts';

const PASSWORD = 'made-up passphrase 1';

describeWith(['chromium', 'playwright'], 'signing in, in Chromium', () => {
  const open = suiteBrowser();

  function startLogin(url, flag) {
    const user = newUser();
    const { output, done } = user.start([...user.command, 'login', '--json', flag, '--base-url', url]);
    const printed = (pattern) => eventually(() => pattern.exec(output.stderr)[0]);
    return { user, printed, result: async () => JSON.parse((await done).stdout) };
  }

  async function expectWorking({ user, result }, name) {
    expect(await result()).toMatchObject({ verified: true, user: { name } });
    const { uri } = await user.json(['memorize', 'Invoices are rounded half to even.']);
    expect(await user.uris('invoices rounded')).toEqual([uri]);
    expect((await user.json(['hub', 'status'])).running).toBe(false);
  }

  test("from a new hub's link to a colleague's working command line, by browser and by device code", async () => {
    const hub = await serve(newUser());
    const admin = await open(hub.setup_url);
    await admin.fill({ Name: 'lead', 'New password': PASSWORD });
    await admin.shoot('console-first-admin');
    await admin.press('Create the account');
    await admin.sees('Add a colleague');
    await admin.fill({ Name: 'dev@example.com' });
    await admin.press('Add user');
    const link = await admin.page.locator('.copyable code').innerText();

    const invited = await open(link);
    await invited.fill({ 'New password': PASSWORD });
    await invited.press('Save and sign in');
    await invited.sees(`curl -fsSL ${hub.url}/cli/install.sh | sh`);
    await (await open(link)).sees('already used');

    const byBrowser = startLogin(hub.url, '--browser');
    const dev = await open(await byBrowser.printed(/http:\S+authorize\S+/));
    await dev.fill({ Name: 'DEV@example.com', Password: 'not the password' });
    await dev.press('Sign in');
    await dev.page.getByRole('alert').waitFor();
    await dev.shoot('console-sign-in');
    await dev.fill({ Password: PASSWORD });
    await dev.press('Sign in');
    await dev.sees('Sign in the command line?');
    await dev.shoot('console-authorize');
    await dev.press('Approve');
    await dev.sees('You are signed in');
    await expectWorking(byBrowser, 'dev@example.com');

    const byCode = startLogin(hub.url, '--device');
    const code = await byCode.printed(/\b[A-Z]{4}-[A-Z]{4}\b/);
    await admin.page.goto(`${hub.url}/device`);
    await admin.fill({ Code: 'BBBB-BBBB' });
    await admin.press('Go on');
    await admin.sees('No device is waiting with this code.');
    await admin.fill({ Code: code.toLowerCase().replace('-', '') });
    await admin.press('Go on');
    await admin.sees('asked from 127.0.0.1');
    await admin.shoot('console-device');
    await admin.press('Approve');
    await expectWorking(byCode, 'lead');
  });

  test('a request that is denied gets no key, and one for another machine is not offered', async () => {
    const { url, one } = await newTeam();
    const { page, press, sees } = await open((await one.call('POST', '/auth/links', {})).url);
    await sees('No memories yet');
    const login = startLogin(url, '--browser');
    await page.goto(await login.printed(/http:\S+authorize\S+/));
    await press('Deny');
    expect((await login.result()).error.message).toContain('refused in the browser');
    await page.goto(`${url}/console#/authorize?redirect_uri=http://elsewhere.test/`);
    await sees('This request is not from this machine');
  });

  test("another user's link asks before it switches, and an ended session leads to the sign-in page", async () => {
    const { admin, one, two } = await newTeam();
    const linkFor = async (member) => (await member.call('POST', '/auth/links', {})).url;
    const { page, press, follow, sees } = await open(await linkFor(one));
    await sees('No memories yet');
    await page.goto(await linkFor(two));
    await press('Sign in as two');
    await follow('two');
    await admin.call('DELETE', '/users/two');
    await follow('Keys');
    await sees('No password?');

    await page.goto(await linkFor(one));
    await follow('one');
    const token = await page.evaluate('localStorage["memhub.session"]');
    await press('Sign out');
    await sees('No password?');
    expect((await one.send('GET', '/auth/me', undefined, { authorization: `Bearer ${token}` })).status).toBe(401);
  });

  test('a page on another origin, or under another name, cannot use the local hub even with a key', async () => {
    const { url, admin } = await newTeam();
    const elsewhere = await mockServer(answer(200, 'elsewhere'));
    const { page } = await open(elsewhere.url);
    const save = ([base, key, mode]) =>
      fetch(`${base}/api/memories`, {
        method: 'POST',
        mode,
        headers: { authorization: `Bearer ${key}` },
        body: '{"text":"planted"}',
      }).then(
        ({ status }) => status,
        () => 'blocked',
      );
    expect(await page.evaluate(save, [url, admin.key, 'cors'])).toBe('blocked');
    await page.evaluate(save, [url, admin.key, 'no-cors']);
    await page.setContent(`<iframe src="${url}/console"></iframe>`);
    expect(page.frames()[1].url()).toMatch(/^chrome-error:/);

    const rebound = url.replace('127.0.0.1', 'rebound.test');
    expect((await page.goto(`${rebound}/console`)).status()).toBe(403);
    expect(await page.evaluate(save, [rebound, admin.key])).toBe(403);
    expect((await admin.call('GET', '/memories')).items).toEqual([]);

    await page.goto(`${url}/console`);
    expect(await page.evaluate(save, [url, admin.key])).toBe(200);
  });

  test('it works under a path that a proxy adds', async () => {
    const { url, admin } = await newTeam();
    await admin.save('Behind the proxy.');
    const proxy = await mockServer((request, response) => {
      if (!request.url.startsWith('/memory/')) return answer(404)(request, response);
      passTo(url)(Object.assign(request, { url: request.url.slice('/memory'.length) }), response);
    });
    const { sees, errors } = await open(
      (await admin.call('POST', '/auth/links', {})).url.replace(url, `${proxy.url}/memory`),
    );
    await sees('Behind the proxy');
    expect(errors).toEqual([]);
  });
});
