import { expect, test } from 'vitest';
import { suiteBrowser } from '../support/browser.ts';
import { SESSIONS, SHOP } from '../support/past-sessions.ts';
import { describeWith } from '../support/programs.ts';
import { eventually, newUser } from '../support/user.ts';

const PHONE = { viewport: { width: 375, height: 740 } };
const MISLEADING = 'draw a Redis logo for the integration tests badge';
const JPY = 'add support for charging customers in yen <img src=x onerror=alert(1)>';

describeWith(['chromium', 'playwright'], "the console's recall, boot and graph", () => {
  const open = suiteBrowser();

  async function openAt(api, address, options) {
    const hands = await open((await api.call('POST', '/auth/links', {})).url, options);
    await hands.page.locator('nav').waitFor();
    const visit = (to) => hands.page.goto(`${api.url}/console#/${to}`);
    await visit(address);
    return { ...hands, visit, entry: (text) => hands.page.locator('li.explained').filter({ hasText: text }) };
  }

  async function newShop() {
    const api = await newUser().api();
    const redis = await api.save('The integration tests need Redis on port 6380.', { title: 'Test cache', ...SHOP });
    const cents = await api.save('Amounts are integer cents.', { title: 'Money', ...SHOP });
    const gets = async (prompt) =>
      (await api.dispatch({ type: 'prompt', prompt, agent: 'codex', ...SHOP })).context?.match(/project:\S+/g) ?? [];
    return { api, redis, cents, gets };
  }

  test('a logged prompt says why, is corrected with one click, and stays marked until that is undone', async () => {
    const { api, redis, cents, gets } = await newShop();
    const long = `${'A line of a pasted log.\n'.repeat(12)}Its last line.`;
    for (const prompt of [long, MISLEADING, JPY]) await gets(prompt);
    const { page, press, entry, named, shoot, errors } = await openAt(api, 'recall');
    await entry(JPY).getByText('No global memory, and none of this repository, comes close.').waitFor();
    expect(await entry(JPY).innerText()).toContain('example.com/acme/shop @ main');
    expect((await entry('Its last line.').locator('.prompt').boundingBox()).height).toBeGreaterThan(250);

    await named('button', 'Wrong', entry(MISLEADING)).dblclick();
    await entry(MISLEADING).getByText('Marked wrong').waitFor();
    await press('Find a missing memory', entry(JPY));
    await entry(JPY).getByRole('searchbox').fill('cents');
    await page.keyboard.press('Enter');
    await press('Should have come up', entry(JPY));
    await entry(JPY).getByText('Marked: should come up').first().waitFor();
    expect([await gets(`please ${MISLEADING}`), await gets(JPY)]).toEqual([[], [cents.uri]]);

    await page.reload();
    await entry(`please ${MISLEADING}`).getByText('you marked it as wrong for a prompt like this').waitFor();
    await entry(JPY).getByText('you said that it should have come up here').waitFor();
    await shoot('console-light-recall-corrected', { fullPage: true });
    await press('Undo', entry(MISLEADING).last());
    await named('button', 'Wrong', entry(MISLEADING).last()).waitFor();
    await press('Undo', named('region', 'Your corrections'));
    await named('region', 'Your corrections').waitFor({ state: 'detached' });
    expect([await gets(MISLEADING), await gets(JPY), errors]).toEqual([[redis.uri], [], []]);
  });

  test("a typed prompt is explained and corrected without being logged, and so is a file's recall", async () => {
    const { api, redis, gets } = await newShop();
    await api.save('Never edit src/gen.ts by hand.', SHOP);
    const touch = () => api.dispatch({ type: 'file', access: 'edit', files: ['src/gen.ts'], ...SHOP });
    await touch();
    const { page, press, named, sees, shoot } = await openAt(api, 'recall', PHONE);
    const weak = 'write up the results of our usability tests for the board';
    await page.getByLabel('Repository').selectOption(SHOP.repo);
    await named('textbox', 'Prompt').fill(weak);
    await press('Explain');
    await sees('Left out: too weak a match');
    await press('Should have come up');
    await sees('Marked: should come up');
    await page.reload();
    await named('region', 'Try a prompt').getByText('Marked: should come up').waitFor();
    await shoot('console-phone-recall-tried');
    expect([(await api.call('GET', '/recalls')).items, await gets(weak)]).toEqual([[], [redis.uri]]);

    await page.getByLabel('Kind').selectOption('Files');
    await sees('tied to src/gen.ts');
    await press('Wrong');
    await sees('Marked wrong');
    expect((await touch()).context).toBeUndefined();
  });

  test('the list, the bars and the total agree in India, for a period and for a search', async () => {
    const { api, gets } = await newShop();
    for (const prompt of [MISLEADING, JPY]) await gets(prompt);
    const [{ created_at }] = (await api.call('GET', '/recalls')).items;
    const { page, fill, named, sees } = await openAt(api, 'recall?days=7', { timezoneId: 'Asia/Kolkata' });
    const day = new Date(created_at).toLocaleDateString('en-US', {
      month: 'short',
      day: 'numeric',
      timeZone: 'Asia/Kolkata',
    });
    async function shows(count) {
      await named('img', new RegExp(`^${day}: prompts ${count},`)).waitFor();
      expect(await page.locator('.figure strong').first().innerText()).toBe(String(count));
      await eventually(async () => expect(await page.locator('li.explained').count()).toBe(count));
    }
    await shows(2);
    await fill({ 'Search the log': 'yen' });
    await page.keyboard.press('Enter');
    await shows(1);

    await page.clock.setFixedTime(Date.now() + 8 * 86_400_000);
    await page.reload();
    await sees('Nothing in this period');
    await page.getByLabel('Period').selectOption('14 days');
    await shows(1);
  });

  test("Boot shows the hook's text for a branch and an agent, and writes for the chosen repository", async () => {
    const { api } = await newShop();
    for (const branch of ['main', 'next'])
      await api.call('POST', '/handoffs', { text: `Work on ${branch} is half done.`, ...SHOP, branch });
    const booted = (branch) => api.dispatch({ type: 'session_start', agent: 'gemini', ...SHOP, branch });
    const [main, next] = [await booted('main'), await booted('next')];
    const { page, follow } = await openAt(api, 'boot');
    const previews = ({ context }) =>
      eventually(async () => expect(await page.locator('pre').textContent()).toBe(context));
    await page.getByLabel('Repository').selectOption(SHOP.repo);
    await page.getByLabel('Agent', { exact: true }).selectOption('gemini');
    await previews(next);
    await page.getByLabel('Branch').selectOption('main');
    await previews(main);
    await follow('Write core://agent');
    await eventually(async () => expect(await page.getByLabel('Scope').inputValue()).toContain(SHOP.repo));
  });

  test('the graph takes any word, lists all its memories, and no label touches another', async () => {
    const api = await newUser().api();
    const path = (n) => `src/billing/${'refunds/'.repeat(n % 4)}handler${n % 40}.ts`;
    const rows = Array.from({ length: 120 }, (_, n) => ({
      text: `In shop ${n}, varnish calls ${path(n)} and ${path(n * 7)}.`,
    }));
    await api.call('POST', '/import', { rows: [...rows, { text: '回调的签名要用原始请求体校验。' }] });
    const { page, press, visit, named, sees, shoot } = await openAt(api, 'graph');
    for (const width of [1280, 375]) {
      await page.setViewportSize({ width, height: 800 });
      await eventually(async () => {
        const boxes = await page
          .locator('.network text')
          .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
        const touching = boxes.filter((a) =>
          boxes.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
        );
        expect([boxes.length, touching]).toEqual([40, []]);
        expect(boxes.filter(({ left, right, height }) => left < 0 || right > width || height < 11)).toEqual([]);
      });
      await shoot(`console-graph-${width}`, { fullPage: true });
    }
    await visit('graph?name=varnish');
    await press('Show more');
    await eventually(async () => expect(await named('region', 'varnish').locator('li a').count()).toBe(120));
    await visit('graph?name=签名');
    await sees(/^In 1 memory/);
  });

  test('each page speaks Chinese to a Chinese browser, the reasons too', async () => {
    const { api, gets } = await newShop();
    await gets(MISLEADING);
    await api.call('POST', '/history', { sessions: SESSIONS });
    const { press, visit, sees, shoot } = await openAt(api, 'recall', { locale: 'zh-CN', ...PHONE });
    await press('不该召回');
    await sees('已标记：不该召回');
    for (const [name, address, text] of [
      ['recall', `recall?repo=${SHOP.repo}&prompt=${MISLEADING}`, '未注入：你标记过这里不该召回它'],
      ['boot', 'boot', '智能体收到的原文'],
      ['graph', 'graph?name=redis', /^见于 1 条记忆/],
      ['history', 'history?when=上周二', '时间理解为'],
      ['past-session', 'history/refunds-1', '你的提问'],
    ]) {
      await visit(address);
      await sees(text);
      await shoot(`console-chinese-${name}`);
    }
  });
});
