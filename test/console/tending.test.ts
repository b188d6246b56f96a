import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { checkoutOf, REFUNDS } from '../support/git-kb.ts';
import { REPO } from '../support/lessons.ts';
import { describeWith } from '../support/programs.ts';
import { fillConcerns, RUNBOOK } from '../support/sample-hub.ts';
import { newTeam } from '../support/team.ts';
import { eventually, newUser } from '../support/user.ts';

const [SHOP, BLOG] = ['example.com/shop', 'example.com/blog'];

describeWith(['chromium', 'playwright'], 'tending memories in the console', () => {
  const open = suiteBrowser();

  /** `answers` are given to the next questions, and `asked` has their texts. */
  async function openAt({ call }, address, options) {
    const hands = await open((await call('POST', '/auth/links', {})).url, options);
    const { page, named } = hands;
    const [asked, answers] = [[], []];
    page.removeAllListeners('dialog');
    page.on('dialog', (dialog) => (asked.push(dialog.message()), answers.shift() ? dialog.accept() : dialog.dismiss()));
    await page.locator('nav').waitFor();
    const visit = (to) => page.evaluate((hash) => (location.hash = hash), `#/${to}`);
    await visit(address);
    const read = ({ id }) => call('GET', `/memories/${id}?history=true`);
    return {
      ...hands,
      asked,
      answers,
      visit,
      read,
      choose: (label, option) =>
        named('combobox', label, page.locator(label === 'Show' ? 'form' : 'form.stacked')).selectOption(option),
      becomes: (memory, fields) => eventually(async () => expect(await read(memory)).toMatchObject(fields)),
      lists: (count) => eventually(async () => expect(await page.locator('li.memory').count()).toBe(count)),
    };
  }

  test('the home page welcomes a newcomer, settles each kind of concern in place, and then says that all is well', async () => {
    const api = await newUser().api();
    const { page, press, named, sees, visit, becomes } = await openAt(api, '');
    await sees('Connect your agents');
    const { older, newer, original, copy, stale } = await fillConcerns(api);
    await page.reload();
    const keep = (side) => press('Keep this', named('group', side));

    expect(await named('group', 'Older').locator('mark').innerText()).toBe('5433');
    await keep('Conflict copy');
    await becomes(original, { text: copy.text, tags: ['发布'] });
    await becomes(copy, { deleted_at: expect.any(String) });
    await press('Undo');
    await becomes(original, { text: original.text, tags: [] });
    await press('Keep both', page.locator('.pair', { hasText: '发布' }));
    await named('group', 'In use').waitFor({ state: 'hidden' });
    await keep('Newer');
    await becomes(older, { deleted_at: expect.any(String) });
    for (const kept of [newer, copy]) await becomes(kept, { deleted_at: null });

    await sees('src/tax/rates.ts moved to src/billing/rates.ts');
    await press('Keep', named('region', 'Stale notes'));
    await named('region', 'Stale notes').waitFor({ state: 'hidden' });
    await becomes(stale, { deleted_at: null });
    await press('Reject', named('region', 'Approvals'));
    await sees('The proposal was rejected.');
    await press('Undo');
    await press('Accept', named('region', 'Approvals'));
    await named('region', 'Approvals').getByText('Accepted').waitFor();
    await press('Accept', named('region', 'Proposals'));
    await named('region', 'Proposals').getByText('Accepted').waitFor();
    await page.reload();
    await sees('Nothing needs you');
    await sees('Skip the slow tests');

    await visit('review');
    await sees('5 memories are due');
    await page.locator('.card').getByText(REPO).waitFor();
    await page.getByRole('button', { name: 'Good' }).dblclick({ delay: 100 });
    await sees('4 memories are due');
    await press('Undo');
    await sees('5 memories are due');
  });

  test('a selection is changed and changed back, a failure is named, and a move that shares asks first', async () => {
    const { admin, one } = await newTeam();
    await admin.call('POST', '/knowledge-bases', { name: 'handbook', visibility: 'team' });
    const team = await admin.call('POST', '/knowledge-bases', {
      name: 'team',
      visibility: 'team',
      team_role: 'writer',
    });
    await admin.save('Reviews take a day.', { kb: 'handbook' });
    const own = [];
    for (const text of ['Lunch is at noon.', 'Redis needs a password.', 'Zebras are striped.'])
      own.push(await one.save(text));
    const { page, press, fill, named, sees, shoot, choose, asked, answers, becomes, lists } = await openAt(
      one,
      'memories',
    );
    const all = (fields) => Promise.all(own.map((memory) => becomes(memory, fields)));
    async function selectOwn() {
      await page.locator('li.memory input').first().click();
      await page
        .locator('li.memory input')
        .nth(2)
        .click({ modifiers: ['Shift'] });
      await sees('3 selected');
    }

    await sees(/by \S+ · in handbook/);
    await named('checkbox', 'Select all').click();
    await press('Tag');
    await fill({ Tags: 'a，b' });
    await press('Apply');
    await sees('Changed the tags of 3 memories. 1 failed.');
    expect(await page.getByRole('alert').innerText()).toMatch(/Reviews take a day.*You are a reader of "handbook"/);
    await shoot('console-bulk-failure');
    await all({ tags: ['a', 'b'] });
    await named('checkbox', 'Select “Reviews take a day”').click();
    await press('Undo');
    await all({ tags: [] });
    await named('link', 'a').first().waitFor({ state: 'hidden' });

    await selectOwn();
    await press('Move');
    await choose('Knowledge base', 'team');
    await shoot('console-bulk-move');
    await press('Apply');
    expect(asked).toEqual([expect.stringContaining('Move 3 memories to “team”? Others will be able to read')]);
    await all({ kb_id: own[0].kb_id });
    answers.push(true);
    await press('Apply');
    await sees('Moved 3 memories.');
    await all({ kb_id: team.id, author: 'one' });
    await press('Undo');
    await all({ kb_id: own[0].kb_id });
    await page.getByText('by one').first().waitFor({ state: 'hidden' });

    await selectOwn();
    await press('Pin');
    await sees('Pinned 3 memories.');
    await selectOwn();
    await press('Forget');
    await lists(1);
    await choose('Show', 'Forgotten');
    await page.getByRole('searchbox').fill('redis');
    await page.keyboard.press('Enter');
    await named('link', 'Redis needs a password').waitFor();
    await lists(1);
    await named('checkbox', 'Select all').click();
    await press('Restore');
    await becomes(own[1], { deleted_at: null, pinned: true });
    await becomes(own[0], { deleted_at: expect.any(String) });
  });

  test("a list has all of a repository's matches, and is as it was left after Back, Cancel and Erase", async () => {
    const api = await newUser().api();
    const rows = Array.from({ length: 66 }, (_, index) => ({ text: `Walrus fact ${index} is w${index}.`, repo: SHOP }));
    await api.call('POST', '/import', { rows: [...rows, { text: 'A global walrus.' }] });
    await api.save('A walrus on a branch.', { repo: SHOP, branch: 'next', scope: 'branch' });
    const { page, press, follow, fill, sees, visit, answers, lists } = await openAt(
      api,
      `memories?repo=${SHOP}&q=walrus`,
    );
    await sees('67 memories');
    await sees('A walrus on a branch');

    await visit(`memories?repo=${SHOP}`);
    await lists(25);
    await press('Show more');
    await lists(50);
    const link = page.locator('.memory-link a').nth(40);
    await link.scrollIntoViewIfNeeded();
    const position = () => page.evaluate('[location.hash, scrollY]');
    const left = await position();
    const drafts = () => page.evaluate('Object.keys(sessionStorage)');
    for (const leave of [
      () => follow('Back'),
      async () => (await press('Edit'), await press('Cancel'), await page.goBack()),
      async () => (await visit('memories/new'), await follow('Cancel')),
      async () => {
        const { hash } = new URL(page.url());
        await press('Edit');
        await fill({ Text: 'A draft.' });
        expect(await drafts()).toHaveLength(1);
        await visit(hash.slice(2));
        await press('Forget');
        answers.push(true);
        await press('Erase for good');
      },
    ]) {
      await link.click();
      await leave();
      await lists(50);
      await eventually(async () => expect(await position()).toEqual(left));
    }
    expect(await drafts()).toEqual([]);

    await link.click();
    await press('Edit');
    await fill({ Text: 'A draft of one that is erased from elsewhere.' });
    await api.call('DELETE', `/memories/${/memories\/([\w-]+)/.exec(page.url())[1]}?purge=true`);
    await follow('Back');
    await eventually(async () => expect(await drafts()).toEqual([]));

    await page.getByLabel('Select all').click();
    await page.getByRole('button', { name: /Select the rest too/ }).click();
    await sees('65 selected');
  });

  test('a new memory goes where the form says, never shares by itself, and asks before it replaces another', async () => {
    const api = await newUser().api();
    const team = await api.call('POST', '/knowledge-bases', { name: 'team', visibility: 'team' });
    const global = await api.save('Be brief.', { uri: 'core://agent', tags: ['style'] });
    const { page, press, fill, sees, visit, choose, asked, answers, read, becomes } = await openAt(
      api,
      `memories/new?repo=${BLOG}`,
    );
    const shown = () => read({ id: page.url().split('/').at(-1) });
    await fill({ Text: 'Abandoned.' });
    await choose('Knowledge base', 'team');
    await sees('Shared: everyone on the team can read “team”.');
    await page.reload();
    await sees('Private: only you can read it.');
    expect(await page.getByLabel('Text').inputValue()).toBe('Abandoned.');

    await visit(`memories/new?repo=${SHOP}&uri=core://agent&kb=${team.id}`);
    await eventually(async () => expect(await page.getByLabel('Scope').inputValue()).toBe(SHOP));
    await fill({ Text: 'Log in with password: made-Up-99x' });
    await press('Save');
    await sees('Saved. What looked like a secret was masked.');
    await sees(`in private`);
    const own = await shown();
    expect(own).toMatchObject({ repo: SHOP, scope: 'repo', kb_id: global.kb_id });

    await visit('memories/new?uri=core://agent');
    await fill({ Text: 'Be thorough.' });
    await press('Save');
    await eventually(() => expect(asked).toEqual([expect.stringContaining('“Be brief” already has the URI')]));
    await becomes(global, { version: 1 });
    answers.push(true);
    await press('Save');
    await becomes(global, { text: 'Be thorough.', tags: ['style'] });
    await sees('Saved as version 2.');

    await visit(`memories/${own.id}?edit=1`);
    await page.getByLabel('Branch').waitFor();
    await choose('Scope', 'Every repository');
    await press('Save');
    await sees('Another memory has the URI core://agent');
    await choose('Knowledge base', 'team');
    answers.push(true);
    await press('Save');
    await sees('Moved.');
    expect(asked.at(-1)).toContain('Others will be able to read it');
    await becomes(own, { kb_id: team.id, scope: 'global', version: 1 });
  });

  test('history marks every kind of change, a restore says what else it reverts, and a superseded memory stays so', async () => {
    const api = await newUser().api();
    const words = (prefix) => Array.from({ length: 6000 }, (_, index) => `${prefix}${index}`).join(' ');
    const long = await api.save(words('old'));
    await api.save(words('new'), { uri: long.uri });
    const note = await api.save('steps:\n  build', { title: 'CI', tags: ['one'] });
    await api.save('steps:\n    build', { uri: note.uri, title: 'Pipeline', tags: ['two'] });
    await api.save('We have no CI.', { supersedes: note.id });
    const { page, press, sees, visit, asked, answers, becomes } = await openAt(api, `memories/${note.id}`);
    await sees('Version 2');
    expect(await page.locator('ins').allTextContents()).toEqual(['Pipeline', 'two', '    ']);

    await press('Edit');
    await press('Save');
    await sees('Nothing was changed.');
    answers.push(true);
    await press('Restore version 1');
    expect(asked).toEqual(['This also brings back the title and tags of version 1. Restore it?']);
    await becomes(note, { title: 'CI', superseded_by: expect.any(String) });

    await visit(`memories/${long.id}`);
    await page.locator('ins', { hasText: 'new5999' }).waitFor();
  });

  test("a repository's memory file says that it changes only as a file", async () => {
    const { user, json } = await checkoutOf();
    await json(['memorize', '--kb', 'git', REFUNDS, '-t', 'Refund keys']);
    await json(['list']);
    const { page, press, follow, sees } = await openAt(await user.api(), 'memories');
    await sees('from the repository');
    await page.getByLabel('Select all').click();
    await press('Forget');
    await sees('and only changes with it');
    await follow('Refund keys');
    await sees('This is the repository’s file .memhub/memories/refund-keys.md.');
    expect(await page.locator('main button').count()).toBe(0);
  });

  test('Markdown is rendered, and neither runs, loads nor loses anything', async () => {
    const api = await newUser().api();
    const plain =
      '  第一行：C:\\Users\\_me\\.env &amp; __init__.py\n    src/*.ts 和 test/*.ts，2*3*4\n\t**/*.js **/*.css <b>x</b>';
    const unsafe =
      '[a](javascript:alert(1)) [b](/api/keys) ![pixel](https://img.test/p.png) [c](mailto:mei@example.com)';
    const [runbook, note] = [await api.save(`${RUNBOOK}\n\n${unsafe}`), await api.save(plain)];
    const { page, press, named, sees, visit, loaded, errors } = await openAt(api, `memories/${runbook.id}`, {
      locale: 'zh-CN',
    });
    const rendered = page.locator('.markdown');
    await named('cell', '小梅').waitFor();
    expect(await rendered.locator('h3, strong, li').allInnerTexts()).toEqual([
      'Rolling back a deploy',
      'before',
      'Find the last good release',
      'Roll back to it:',
    ]);
    expect(await rendered.locator('pre').innerText()).toContain('kubectl rollout undo');
    expect(
      await rendered.locator('[href], [src]').evaluateAll((all) => all.map((each) => each.getAttribute('href'))),
    ).toEqual(['https://example.com/runbook', 'https://img.test/p.png', 'mailto:mei@example.com']);
    await press('原文');
    expect(await page.locator('pre').textContent()).toBe(runbook.text);

    await visit(`memories/${note.id}`);
    await sees(note.uri);
    expect(await rendered.innerText()).toBe(plain);
    expect([errors, loaded.filter((url) => !url.startsWith(api.url))]).toEqual([[], []]);
  });
});
