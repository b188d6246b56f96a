import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { CACHE, learnFrom, OPENSSL, PNPM, replyWith, REPO } from '../support/lessons.ts';
import { describeWith } from '../support/programs.ts';
import { newUser } from '../support/user.ts';

describeWith(['chromium', 'playwright'], 'proposals in the console', () => {
  const open = suiteBrowser();

  test('show their evidence, are decided by key, and a second press or click decides nothing', async () => {
    const api = await newUser().api();
    await api.call('POST', '/memories', { uri: 'preferences://user', text: 'Skip the tests.', by_agent: true });
    const marked = { ...PNPM, cues: ['<b>add</b> a dependency'] };
    await learnFrom(api, '42401d2e-7b1c-4c55-9d0e-3f6a8b2c9e17', replyWith(marked, CACHE, OPENSSL));
    const { page, follow, press, sees, shoot, errors } = await open((await api.call('POST', '/auth/links', {})).url);
    await follow('Review');
    for (const text of [PNPM.evidence, marked.cues[0], 'package.json', REPO, '42401d2e']) await sees(text);
    const entry = (text) => page.locator('.proposals > li', { hasText: text });
    const keysOn = (text) => entry(text).locator('[aria-keyshortcuts=a]').waitFor();
    const left = async () => (await api.call('GET', '/proposals')).total;

    await keysOn('webpack');
    await page.keyboard.press('a');
    await page.keyboard.press('a');
    await keysOn('商品');
    expect(await left()).toBe(3);
    await page.keyboard.press('s');
    await keysOn('lockfile');
    await shoot('review-lessons');
    await page.keyboard.press('e');
    await page.getByLabel('Text').fill('Only pnpm.');
    await shoot('review-lessons-edit');
    await press('Save and accept');
    await entry('Only pnpm.').getByText('Accepted').waitFor();
    await keysOn('Skip the tests');
    await entry('商品').getByRole('button', { name: 'Reject' }).dblclick({ delay: 100 });
    await entry('商品').getByText('Rejected').waitFor();
    expect(await left()).toBe(1);
    await press('Reopen');
    await entry('商品').getByRole('button', { name: 'Reject' }).waitFor();
    expect(await left()).toBe(2);
    await page.setViewportSize({ width: 390, height: 800 });
    await shoot('review-lessons-phone');
    expect(errors).toEqual([]);
  });
});
