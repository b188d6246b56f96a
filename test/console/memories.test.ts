import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { newTeam } from '../support/team.ts';
import { newUser } from '../support/user.ts';

const FIRST = 'The staging database listens on port 5433. 预发布数据库用这个端口。';
const MARKUP = `<script>alert(1)</script><img src=x onerror=alert(2)> "quoted" \`ticked\` [[<b>linked</b>]]`;

describeWith(['chromium', 'playwright'], 'memories in the console', () => {
  const open = suiteBrowser();

  async function openLocal() {
    const user = newUser();
    const api = await user.api();
    return { user, api, show: async () => open((await user.json(['console', '--print'])).url) };
  }

  test('one is found, edited and restored by keyboard, and then forgotten, brought back and erased', async () => {
    const { user, api, show } = await openLocal();
    const { id } = await api.save(FIRST, { title: 'Staging', repo: 'example.com/shop', tags: ['db'] });
    await api.save('Invoices are rounded half to even.');
    const { page, press, follow, named, sees, shoot } = await show();
    const stored = () => user.json(['get', id]);

    await follow('Rules');
    await sees('No rules yet');
    await page.keyboard.press('/');
    await page.locator('input[type=search]:focus').waitFor();
    await page.keyboard.type('数据库\n');
    await named('link', 'Invoices are rounded half to even').waitFor({ state: 'hidden' });
    await named('link', 'Staging').press('Enter');
    await named('button', 'Edit').waitFor();
    await page.keyboard.press('e');
    await page.locator('textarea:focus').fill(FIRST.replace('5433', '6432'));
    await page.getByLabel('Cues').fill('tunnel times out, again\n\n连不上测试库');
    await shoot('console-edit');
    await page.keyboard.press('Control+Enter');
    await sees('Saved as version 2.');
    await sees('连不上测试库');
    expect(await stored()).toMatchObject({
      text: FIRST.replace('5433', '6432'),
      title: 'Staging',
      tags: ['db'],
      cues: ['tunnel times out, again', '连不上测试库'],
      repo: 'example.com/shop',
      origin: 'console',
    });
    expect(await page.locator('li > .text :is(del, ins)').allInnerTexts()).toEqual(['5433', '6432']);

    await named('button', 'Restore version 1').press('Enter');
    await sees('Version 1 is back, as version 3.');
    expect((await stored()).text).toBe(FIRST);

    await press('Forget');
    await sees('Forgotten. It can');
    await follow('Memories');
    await page.getByLabel('Show').selectOption('Forgotten');
    await follow('Staging');
    await press('Restore');
    await sees('Restored.');
    expect((await stored()).deleted_at).toBe(null);
    await press('Forget');
    await press('Erase for good');
    await sees('Erased.');
    expect((await user.error(['get', id, '--history'])).code).toBe('not_found');
  });

  test('typing outlives a reload and a dead hub, and never replaces a change that was not seen', async () => {
    const { user, api, show } = await openLocal();
    const { id, uri } = await api.save('Deploys go out on Monday.');
    const { page, press, follow, fill, sees } = await show();
    await follow('Memories');
    await follow('Deploys go out on Monday');
    await press('Edit');
    await fill({ Text: 'Deploys go out on Friday.' });
    await api.save('Deploys go out on Tuesday.', { uri, tags: ['release'] });
    await press('Save');
    await sees('Your edit is not saved yet');
    expect(await page.locator('[role=alert] ins').allInnerTexts()).toEqual(['release', 'Tuesday']);

    await page.reload();
    await sees('Your edit is not saved yet');
    await page.route('**/api/**', (route) => route.abort());
    await press('Save over version 2');
    await sees('The hub does not answer.');
    await page.unrouteAll();
    await press('Save over version 2');
    await sees('Saved as version 3.');
    expect(await user.json(['get', id])).toMatchObject({
      text: 'Deploys go out on Friday.',
      title: 'Deploys go out on Friday',
      tags: ['release'],
    });
  });

  test('markup stays text on every page that shows it, and nothing is loaded from elsewhere', async () => {
    const { api, show } = await openLocal();
    const { id } = await api.save(MARKUP, {
      title: MARKUP,
      tags: ['<i>tag</i>'],
      uri: 'core://agent',
      origin: '<u>origin',
    });
    await api.save(`${MARKUP} again`, { uri: 'core://agent' });
    await api.save(`${MARKUP} as a note`);
    await api.dispatch({ type: 'prompt', prompt: MARKUP, agent: '<s>agent' });
    await api.call('POST', '/rules', { action: 'deny', pattern: MARKUP, reason: MARKUP });
    await api.call('POST', '/knowledge-bases', { name: MARKUP, description: MARKUP });
    await api.call('POST', '/keys', { name: MARKUP });
    const { page, sees, loaded, errors } = await show();
    await sees('New memory');

    const search = `memories?q=${encodeURIComponent(MARKUP)}`;
    for (const address of [
      'home',
      'memories',
      `memories/${id}`,
      search,
      ...'boot recall review rules audit knowledge-bases keys'.split(' '),
    ]) {
      await page.goto(`${api.url}/console#/${address}`);
      await page.reload();
      await page.locator('main').getByText('<script>alert(1)</script>').locator('visible=true').first().waitFor();
      expect(await page.locator('main :is(script, img, b, u, s)').count(), address).toBe(0);
    }
    expect(errors).toEqual([]);
    expect(loaded.filter((url) => !url.startsWith(`${api.url}/`))).toEqual([]);
  });

  test('guidance starts from the built-in text, and what is saved boots into an agent', async () => {
    const { api, show } = await openLocal();
    const { page, press, follow, sees } = await show();
    await follow('Boot');
    await page.getByRole('link', { name: /^Write .*guidance/ }).click();
    const text = await page.getByLabel('Text').inputValue();
    expect((await api.dispatch({ type: 'session_start' })).context).toContain(text);
    await page.getByLabel('Text').fill(`${text}\nAnswer in Chinese.`);
    await press('Save');
    await sees('Saved.');
    expect((await api.dispatch({ type: 'session_start' })).context).toContain(`${text}\nAnswer in Chinese.`);
  });

  test('a reader of a shared memory is offered no change', async () => {
    const { admin, one } = await newTeam();
    await admin.call('POST', '/knowledge-bases', { name: 'handbook', visibility: 'team' });
    await admin.save('Reviews take a day.', { kb: 'handbook' });
    const { page, follow, sees } = await open((await one.call('POST', '/auth/links', {})).url);
    await follow('Memories');
    await follow('Reviews take a day');
    await sees('in handbook, which you can only read');
    expect(await page.locator('main button').count()).toBe(0);
  });
});
