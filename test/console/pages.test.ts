import { join } from 'node:path';
import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { fillSample } from '../support/sample-hub.ts';
import { UNTIL_GO, userWithNode } from '../support/tasks.ts';
import { callerOf, newTeam } from '../support/team.ts';
import { eventually, newUser, write } from '../support/user.ts';

const MENU =
  'memories history boot recall graph review rules audit tasks knowledge-bases users keys install account'.split(' ');

describeWith(['chromium', 'playwright'], "the console's pages", () => {
  const open = suiteBrowser();
  const openAs = async ({ call }, options) => open((await call('POST', '/auth/links', {})).url, options);

  async function shootEach(api, addresses, look, options) {
    const { page, sees, shoot, errors } = await openAs(api, options);
    await sees('New memory');
    for (const [name, address] of addresses) {
      await page.goto('about:blank');
      await page.goto(`${api.url}/console#/${address}`);
      await page.locator('h1').waitFor();
      await shoot(`console-${look}-${name}`);
      expect(await page.getByRole('alert').allInnerTexts(), name).toEqual([]);
    }
    expect(errors).toEqual([]);
  }

  test('each opens without an error, empty or full, light or dark, on a desktop or a phone', async () => {
    const { user, run } = await userWithNode();
    const api = await user.api();
    const menu = MENU.map((name) => [name, name]);
    await api.call('POST', '/users', { name: 'new' });
    await shootEach(
      { url: api.url, ...callerOf(api.url, (await api.call('POST', '/keys', { user: 'new' })).api_key) },
      menu,
      'empty',
    );

    const [memory, task] = [await fillSample(api), await run('echo 12 tests passed')];
    const kb = await api.call('POST', '/knowledge-bases', {
      name: 'team',
      description: 'What we all should know',
      visibility: 'members',
    });
    const details = {
      memory: `memories/${memory.id}`,
      new: 'memories/new',
      search: 'memories?q=redis',
      entity: 'graph?name=redis',
      task: `tasks/${task.id}`,
      kb: `knowledge-bases/${kb.id}`,
    };
    const all = [...menu, ...Object.entries(details)];
    await shootEach(api, all, 'light');
    await shootEach(api, all, 'phone', { viewport: { width: 375, height: 740 }, colorScheme: 'dark' });
  });

  test('recall adds up by agent, the graph leads to memories, a review is rated by key, and a theme is kept', async () => {
    const api = await newUser().api();
    await fillSample(api);
    const { page, follow, named, sees, shoot } = await openAs(api);
    await follow('Recall');
    const logged = (await api.call('GET', '/recalls')).items.filter(({ agent }) => agent === 'codex');
    const [shown, opened] = ['injected', 'used'].map(
      (field) => logged.filter((recall) => recall[field].length > 0).length,
    );
    expect(opened).toBeGreaterThan(0);
    await named('img', `codex: prompts ${logged.length}, recalled a memory ${shown}, opened one ${opened}`).waitFor();
    await page.getByLabel('Theme').selectOption('Dark');
    await page.reload();
    await sees('By day');
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(16, 22, 21)');
    await shoot('console-dark-recall');

    await follow('Graph');
    await named('link', 'Stripe').press('Enter');
    await follow('Money is kept in cents');
    await sees('Amounts are integer cents');

    await follow('Review');
    await sees('6 memories are due');
    await page.keyboard.press('3');
    await sees('5 memories are due');
  });

  test('an admin shares a knowledge base, limits and revokes a key, and adds a rule', async () => {
    const { url, admin, one } = await newTeam();
    const { page, press, follow, fill, row, sees } = await openAs(admin);
    await follow('Knowledge bases');
    await fill({ Name: 'ops' });
    await page.getByLabel('Shared with').selectOption('Its members');
    await press('Create');
    await follow('ops');
    await page.getByLabel('User').selectOption('one');
    await press('Add member');
    await row('one').waitFor();
    expect(await one.status('POST', '/memories', { text: 'Too soon.', kb: 'ops' })).toBe(403);
    await page.getByLabel('Role of one').selectOption('writer');
    const { uri } = await eventually(() => one.save('Backups run at night.', { kb: 'ops' }));

    await follow('Keys');
    await fill({ Name: 'nightly' });
    await page.getByLabel('Access').selectOption('Only ops');
    await press('Create key');
    const nightly = callerOf(url, await page.locator('.copyable code').innerText());
    await admin.save('My own backups are on a stick.');
    expect(await nightly.finds('backups')).toEqual([uri]);
    await press('Revoke', row('nightly'));
    await sees('revoked');
    expect(await nightly.status('GET', '/memories')).toBe(401);

    await follow('Rules');
    await fill({ Pattern: 'rm -rf *', Reason: 'Ask first.' });
    await press('Add rule');
    await row('Ask first.').waitFor();
    expect(
      (await admin.call('POST', '/agent-hooks/dispatch', { type: 'pre_exec', command: 'rm -rf build' })).decision,
    ).toBe('deny');
    await follow('Audit');
    await sees('command.denied');
  });

  test('a task is started, followed and cancelled', async () => {
    const { user } = await userWithNode();
    const { page, press, follow, fill, sees } = await openAs(await user.api());
    await follow('Nodes and tasks');
    await fill({ Prompt: `echo one; ${UNTIL_GO}; echo two; sleep 900`, Agent: 'shell', Folder: user.cwd });
    await press('Run');
    const shows = (text) => eventually(async () => expect(await page.locator('pre').textContent()).toBe(text));
    await shows('one\n');
    write(join(user.cwd, 'go'), '');
    await shows('one\ntwo\n');
    await press('Cancel the task');
    await sees(/^cancelled$/);
  });
});
