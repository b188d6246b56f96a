import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { eventually, newUser } from '../support/user.ts';

const MARKUP = '<img src=x onerror=alert(1)> **as typed**';

const turnAt = (at, asked, concluded) => ({
  at,
  entries: [
    { kind: 'asked', text: asked },
    { kind: 'concluded', text: concluded },
  ],
});

function session(session_id, at, turns, fields = {}) {
  return {
    session_id,
    agent: 'claude',
    repo: 'example.com/shop',
    cwd: '/shop',
    resume: `claude --resume '${session_id}'`,
    ended_at: at,
    turns: turns.map(([asked, concluded]) => turnAt(at, asked, concluded)),
    ...fields,
  };
}

const CHORES = Array.from({ length: 30 }, (_, n) =>
  session(`chore-${n}`, '2025-02-01T10:00:00Z', [[`Chore ${n}`, 'Done.']]),
);
// On 5 March in Taipei.
const REFUNDS = session(
  'a/b 100%',
  '2025-03-04T20:00:00Z',
  [
    ['Tidy the checkout', 'Moved a line. '.repeat(1420)],
    ['Rename the helper', 'Renamed a word. '.repeat(20)],
    ['Why are refunds paid twice?', `Stripe retries its webhooks. ${MARKUP}`],
  ],
  { title: 'Tidy the checkout', agent: 'codex', files: [{ path: 'src/webhooks.ts', edited: true }] },
);
const BLOG = session('blog', '2025-03-10T10:00:00Z', [['Fix the feed', 'Fixed.']], { repo: 'example.com/blog' });

describeWith(['chromium', 'playwright'], "the console's history", () => {
  const open = suiteBrowser();

  async function openHistory(options) {
    const api = await newUser().api();
    await api.call('POST', '/history', { sessions: [...CHORES, REFUNDS, BLOG] });
    const hands = await open((await api.call('POST', '/auth/links', {})).url, options);
    await hands.follow('History');
    const titles = () => hands.page.locator('.entries > li > a').allInnerTexts();
    return { ...hands, api, titles, lists: (wanted) => eventually(async () => expect(await titles()).toEqual(wanted)) };
  }

  test('pages through the latest, and keeps its filters in the address', async () => {
    const { page, press, follow, fill, named, sees, shoot, titles, lists } = await openHistory({
      timezoneId: 'Asia/Taipei',
    });
    await press('Show more');
    await eventually(async () => expect(new Set(await titles()).size).toBe(32));
    expect(await named('button', 'Show more').count()).toBe(0);
    await page.getByLabel('Repository').selectOption('example.com/blog');
    await lists(['Fix the feed']);
    await page.getByLabel('Agent', { exact: true }).selectOption('codex');
    await follow('list the latest');

    await fill({ When: '2025-03-05' });
    await page.keyboard.press('Enter');
    await lists(['Tidy the checkout']);
    await page.reload();
    await sees('Understood as Wednesday, March 5, 2025.');
    expect(await page.getByLabel('When').inputValue()).toBe('2025-03-05');
    await shoot('console-light-history-search');
    await fill({ When: 'blah' });
    await press('Search');
    expect(await page.getByRole('alert').innerText()).toContain('blah');
  });

  test('a session opens at its match, as text, and is resumed and forgotten', async () => {
    const { api, page, press, follow, fill, sees, shoot, lists, errors } = await openHistory({
      permissions: ['clipboard-read', 'clipboard-write'],
      viewport: { width: 375, height: 740 },
    });
    await fill({ Search: 'refunds paid twice' });
    await page.keyboard.press('Enter');
    await lists(['Tidy the checkout']);
    await follow('Tidy the checkout');
    await sees('From turn 3');
    await sees(MARKUP);
    await shoot('console-phone-past-session');
    await follow('Read from the start');
    await press('Show more');
    await sees(MARKUP);
    await press('Copy');
    await sees('Copied.');
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(REFUNDS.resume);

    await page.getByText('1 file, 1 edited').click();
    await follow('src/webhooks.ts');
    await lists(['Tidy the checkout']);
    await follow('Tidy the checkout');
    await sees('Resume');
    await press('Forget');
    await sees('No session matches');
    expect((await api.call('GET', '/history')).sessions).toBe(31);
    expect(errors).toEqual([]);
  });
});
