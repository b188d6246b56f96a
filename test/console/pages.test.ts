import { join } from 'node:path';
import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { runsAt } from '../support/levels.ts';
import { describeWith } from '../support/programs.ts';
import { fillConcerns, fillSample, RUNBOOK } from '../support/sample-hub.ts';
import { UNTIL_GO, userWithNode } from '../support/tasks.ts';
import { callerOf, newTeam } from '../support/team.ts';
import { eventually, newUser, write } from '../support/user.ts';

const MENU =
  'home memories history boot recall graph review rules audit tasks knowledge-bases users keys install account'.split(
    ' ',
  );
const LOOKS = [
  ['light', 1280],
  ['dark', 1280],
  ['light', 375],
  ['dark', 375],
];

describeWith(['chromium', 'playwright'], "the console's pages", () => {
  const open = suiteBrowser();
  const openAs = async ({ call }, options) => open((await call('POST', '/auth/links', {})).url, options);

  async function shootEach(api, addresses, state, locale) {
    const { page, shoot, errors } = await openAs(api, { locale });
    await page.locator('nav').waitFor();
    const looks = runsAt('slow') ? LOOKS : state === 'full' && locale === 'en' ? [LOOKS[0], LOOKS[3]] : [LOOKS[0]];
    for (const [name, address] of addresses) {
      await page.goto('about:blank');
      await page.goto(`${api.url}/console#/${address}`);
      const heading = await page.locator('h1').innerText();
      if (MENU.includes(name) && name !== 'account') expect(/\p{sc=Han}/u.test(heading), name).toBe(locale !== 'en');
      for (const [colorScheme, width] of looks) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 800 });
        await shoot(`console-${name}-${state}-${locale}-${colorScheme}-${width}`, { fullPage: runsAt('slow') });
      }
      expect(await page.getByRole('alert').allInnerTexts(), name).toEqual([]);
    }
    expect(errors).toEqual([]);
  }

  const menu = MENU.map((name) => [name, name]);

  for (const locale of runsAt('slow') ? ['en', 'zh-CN'] : ['en'])
    test(`each opens without an error in an empty hub (${locale})`, () =>
      newUser()
        .api()
        .then((api) => shootEach(api, menu, 'empty', locale)));

  test(
    'each opens without an error when full: light or dark, wide or on a phone, in English or Chinese',
    { timeout: 600_000 },
    async () => {
      const { user, run } = await userWithNode();
      const api = await user.api();
      const [memory, task] = [await fillSample(api), await run('echo 12 tests passed')];
      const kb = await api.call('POST', '/knowledge-bases', {
        name: 'team',
        description: 'What we all should know',
        visibility: 'members',
      });
      await fillConcerns(api);
      const runbook = await api.save(RUNBOOK, { kb: kb.id, tags: ['a-tag-that-is-far-too-long-'.repeat(4)] });
      const details = {
        memory: `memories/${memory.id}`,
        markdown: `memories/${runbook.id}`,
        edit: `memories/${runbook.id}?edit=1`,
        new: 'memories/new',
        search: 'memories?q=redis',
        entity: 'graph?name=redis',
        session: 'history/sample?by=claude',
        task: `tasks/${task.id}`,
        kb: `knowledge-bases/${kb.id}`,
      };
      const all = [...menu, ...Object.entries(details)];
      await shootEach(api, all, 'full', 'en');
      await shootEach(api, runsAt('slow') ? all : menu, 'full', 'zh-CN');
    },
  );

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
