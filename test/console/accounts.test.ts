import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { HubClient } from '../../src/client/hub-client.ts';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { newTeam } from '../support/team.ts';
import { eventually, newUser } from '../support/user.ts';

const KB = '/knowledge-bases/ops';
const PHONE = { viewport: { width: 375, height: 740 } };

describeWith(['chromium', 'playwright'], 'sharing and accounts, in Chromium', () => {
  const open = suiteBrowser();

  async function openAt({ call }, address, options) {
    const tab = await open((await call('POST', '/auth/links', {})).url, options);
    await tab.page.locator('nav').waitFor();
    const visit = (next) => tab.page.evaluate((hash) => void (location.hash = hash), `#/${next}`);
    await visit(address);
    const choose = (label, text) => tab.named('combobox', label).selectOption({ label: text });
    return { ...tab, visit, choose };
  }

  /** At one place on the screen, whatever is there by the second time. */
  async function clickTwice(page, button) {
    await button.click({ trial: true });
    const { x, y, width, height } = await button.boundingBox();
    for (let clicks = 0; clicks < 2; clicks++) {
      await page.mouse.click(x + width / 2, y + height / 2);
      await sleep(200);
    }
  }

  test('a second click adds or removes nobody else, and forms go back to their safe choices', async () => {
    const { admin } = await newTeam();
    const { page, named, press, follow, fill, choose, row } = await openAt(admin, 'users');
    for (const name of ["Dara O'Neil", 'plain']) {
      await fill({ Name: name });
      if (name !== 'plain') await choose('Role', 'admin');
      await press('Add user');
      await row(name).waitFor();
    }
    expect((await admin.call('GET', '/users')).items.slice(0, 2)).toMatchObject([
      { role: 'member' },
      { role: 'admin' },
    ]);

    await follow('Knowledge bases');
    await row('your default').waitFor();
    for (const name of ['open', 'ops']) {
      await fill({ Name: name });
      if (name === 'open') await choose('Shared with', 'Everyone reads and writes');
      await press('Create');
      await named('link', name).waitFor();
    }
    expect((await admin.call('GET', KB)).visibility).toBe('private');

    await follow('ops');
    const members = async () => (await admin.call('GET', `${KB}/members`)).items.slice(1);
    await choose('User', 'one');
    await choose('Role', 'owner');
    await clickTwice(page, named('button', 'Add member'));
    await choose('User', 'two');
    await press('Add member');
    await row('two').waitFor();
    expect(await members()).toMatchObject([
      { name: 'one', role: 'owner' },
      { name: 'two', role: 'reader' },
    ]);
    await clickTwice(page, named('button', 'Remove', row('one')));
    await row('one').waitFor({ state: 'detached' });
    expect(await members()).toMatchObject([{ name: 'two' }]);

    await choose('Shared with', 'Only its owner');
    await press('Save');
    await row('two').waitFor({ state: 'detached' });
  });

  test('an older tab saves only what was changed in it, and no change that rests on what is outdated', async () => {
    const { admin, one } = await newTeam();
    const { id } = await admin.call('POST', '/knowledge-bases', {
      name: 'ops',
      visibility: 'team',
      team_role: 'writer',
    });
    await admin.call('POST', `${KB}/members`, { user: 'one' });
    const { page, named, press, fill, choose, sees } = await openAt(admin, `knowledge-bases/${id}`);
    const shows = (label, value) =>
      eventually(async () => expect(await named('combobox', label).inputValue()).toBe(value));
    await press('Remove');
    await sees('would make them a writer');

    await admin.call('PATCH', KB, { visibility: 'members' });
    await fill({ Description: 'Runbooks' });
    await press('Save');
    await shows('Shared with', 'Its members');
    expect(await admin.call('GET', KB)).toMatchObject({ description: 'Runbooks', visibility: 'members' });

    await admin.call('PATCH', KB, { description: 'Theirs' });
    await fill({ Description: 'Mine' });
    await press('Save');
    await sees('Description was changed elsewhere to “Theirs”');
    const reloaded = () =>
      page.waitForResponse((reply) => reply.request().method() === 'GET' && reply.url().endsWith(id));
    await Promise.all([reloaded(), press('Save')]);
    expect((await admin.call('GET', KB)).description).toBe('Mine');

    await admin.call('DELETE', `${KB}/members/one`);
    await Promise.all([reloaded(), choose('Role of one', 'writer')]);
    await sees('have changed meanwhile');
    expect(await one.status('GET', KB)).toBe(404);

    await admin.call('PATCH', KB, { visibility: 'private' });
    await fill({ Description: 'Still typed' });
    await choose('Shared with', 'Everyone reads');
    await press('Save');
    await shows('Shared with', 'Only its owner');
    expect([await one.status('GET', KB), await named('textbox', 'Description').inputValue()]).toEqual([
      404,
      'Still typed',
    ]);
  });

  test('a key is limited to its own holder’s base, and no secret outlives its subject', async () => {
    const { admin, one } = await newTeam();
    const { page, press, follow, fill, choose, row, sees } = await openAt(admin, 'users');
    const secret = page.locator('.copyable');
    async function createKey(name) {
      await fill({ Name: name });
      await choose('Access', 'Only private');
      await press('Create key');
      await secret.waitFor();
    }
    await follow('Keys', row('one'));
    await sees('Keys of one');
    await createKey('theirs');
    const { id } = await one.call('GET', '/knowledge-bases/private');
    expect((await one.call('GET', '/keys')).items[0]).toMatchObject({ name: 'theirs', kb_id: id });
    await follow('Keys');
    await secret.waitFor({ state: 'detached' });
    await createKey('mine');
    await press('Revoke', row('mine'));
    await secret.waitFor({ state: 'detached' });

    await follow('Users');
    for (const [name, action] of [
      ['one', 'Disable'],
      ['two', 'Remove'],
    ]) {
      await press('New link', row(name));
      await secret.waitFor();
      await press(action, row(name));
      await secret.waitFor({ state: 'detached' });
    }
    expect(await one.status('GET', '/auth/me')).toBe(401);
    await press('Enable', row('disabled'));
    await eventually(async () => expect(await one.status('GET', '/auth/me')).toBe(200));
  });

  test('signing out needs no hub', async () => {
    const { page, press, sees } = await openAt(await newUser().api(), 'account');
    await page.context().setOffline(true);
    await press('Sign out');
    await sees('No password?');
    await sees('The hub did not answer');
    expect(await page.evaluate('localStorage["memhub.session"]')).toBeUndefined();
  });

  test("a team's copy says whose it is, and offers its owner nothing that would fail", async () => {
    const user = newUser();
    const api = await user.api();
    const id = '019a0000-0000-7000-8000-000000000001';
    const copy = { id, name: 'ops', description: 'Runbooks', role: 'owner' };
    const sync = {
      connector: 'team',
      account: 'team',
      status: 'ok',
      cursor: { user: 'id' },
    };
    await api.call('POST', '/connections', sync);
    const runtime = new HubClient({ kind: 'local', store: user.store }, 60_000);
    await runtime.call('setTeamCopy', { is_admin: true, knowledge_bases: [copy], rules: [] });
    const { page, follow, sees, shoot } = await openAt(api, 'knowledge-bases');
    await sees('This is the hub on your own machine');
    await follow('ops');
    await sees('are changed on the team’s hub');
    expect(await page.locator('main :is(button, input, select)').count()).toBe(0);
    await shoot('console-team-copy');
    await api.call('POST', '/connections', { ...sync, status: 'failed', error: 'Cannot reach it' });
    await follow('Home');
    await sees('not in step with your team’s hub');
  });

  test("in Chinese on a phone, the hub's refusals are Chinese, and every button is on the screen", async () => {
    const { admin, join } = await newTeam();
    await join('x'.repeat(80));
    const { page, press, fill, sees, shoot, errors } = await openAt(admin, 'users', { ...PHONE, locale: 'zh-CN' });
    await sees('添加同事');
    for (const [name, refusal] of [
      ['  ', '名称：不能为空'],
      ['x'.repeat(81), '名称：最多 80 个字符'],
      ['ONE', '已有名为“one”的用户。 请换一个名称。'],
    ]) {
      await fill({ 名称: name });
      await press('添加用户');
      await sees(refusal);
    }
    const edges = await page
      .locator('td button')
      .evaluateAll((all) => all.map((one) => one.getBoundingClientRect().right));
    expect([edges.length, edges.filter((edge) => edge > PHONE.viewport.width)]).toEqual([9, []]);
    await shoot('console-users-chinese-phone', { fullPage: true });
    await page.setViewportSize({ width: 1100, height: 740 });
    expect(await page.locator('.table').evaluate((table) => table.scrollWidth - table.clientWidth)).toBe(0);
    expect(errors.filter((error) => !String(error).includes('400'))).toEqual([]);
  });
});
