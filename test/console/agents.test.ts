import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { HubClient } from '../../src/client/hub-client.ts';
import { WebSocket } from 'ws';
import { NODE_LINK_PATH } from '../../src/protocol/node-link.ts';
import { suiteBrowser } from '../support/browser.ts';
import { describeWith } from '../support/programs.ts';
import { hangUp, mockServer, passTo } from '../support/servers.ts';
import { newTeam } from '../support/team.ts';
import { eventually, newUser } from '../support/user.ts';

const DENY = { action: 'deny', pattern: 'rm -rf *', reason: 'Ask first.' };

/** A Runtime's side of the node link, so that a test says when it beats, reports and leaves. */
async function connectNode({ url, key }, name) {
  const link = new WebSocket(url + NODE_LINK_PATH, { headers: { authorization: `Bearer ${key}` } });
  onTestFinished(() => link.terminate());
  const ask = (message) => (link.send(JSON.stringify(message)), once(link, 'message'));
  await once(link, 'open');
  await ask({ type: 'hello', node_key: `${name}-key`, name, machine: name, platform: 'linux', version: '1', slots: 1 });
  let seq = 0;
  return {
    beat: () => ask({ type: 'heartbeat' }),
    say: (id, output) => ask({ type: 'task_report', id, output: [{ seq: ++seq, text: output }] }),
    leave: () => (link.close(), once(link, 'close')),
  };
}

describeWith(['chromium', 'playwright'], 'rules, audit, tasks and installing in the console', () => {
  const open = suiteBrowser();

  /** `refresh` lets the page's next refresh come now. `through` is a proxy's address. */
  async function openAt({ call }, path, { through, ...options } = {}) {
    const link = (await call('POST', '/auth/links', {})).url;
    const base = through ?? link.split('/console')[0];
    const opened = await open(`${base}/console#${link.split('#')[1]}`, options);
    const { page } = opened;
    await page.getByRole('navigation').waitFor();
    await page.clock.install();
    await page.goto(`${base}/console#/${path}`);
    const refresh = (check) => eventually(() => page.clock.fastForward(5000).then(check));
    return {
      ...opened,
      refresh,
      choose: (label, choice) => page.getByLabel(label, { exact: true }).selectOption(choice),
    };
  }

  test("the form's example stops what it seems to, and a rule is replaced only after a question", async () => {
    const api = await newUser().api();
    const { page, press, fill, choose, sees, row } = await openAt(api, 'rules');
    const [pattern, command] = [
      await page.getByLabel('Pattern').getAttribute('placeholder'),
      'git push origin main --force',
    ];
    const decision = async () =>
      (await api.call('POST', '/agent-hooks/dispatch', { type: 'pre_exec', command })).decision;
    await fill({ Pattern: pattern, Reason: '<b>No.</b>' });
    await press('Add rule');
    await fill({ 'Try a command': command });
    await sees(`Denied by ${pattern}: <b>No.</b>`);
    expect(await page.getByLabel('Applies to').count()).toBe(0);

    const questions = [];
    page.removeAllListeners('dialog');
    page.on('dialog', (dialog) => (questions.push(dialog.message()) === 1 ? dialog.dismiss() : dialog.accept()));
    await choose('Action', 'warn');
    await fill({ Pattern: pattern, Reason: 'Careful.' });
    await press('Add rule');
    await sees('The earlier rule stays.');
    expect([questions, await decision()]).toEqual([
      [`A rule already denies ${pattern}: “<b>No.</b>” Replace it?`],
      'deny',
    ]);
    await press('Add rule');
    await row('Careful.').waitFor();
    await sees(`Warning from ${pattern}`);
    expect(await decision()).toBe('allow');
    await fill({ 'Try a command': 'git push' });
    await sees('No rule matches');
  });

  test('an admin makes one rule for the team, and nobody is offered a Remove that would fail', async () => {
    const { admin, one } = await newTeam();
    const { press, fill, choose, row } = await openAt(admin, 'rules');
    await choose('Applies to', 'The whole team');
    for (const Pattern of ['terraform destroy*', 'npm publish*']) {
      await fill({ Pattern, Reason: 'Ask first.' });
      await press('Add rule');
      await row(Pattern).waitFor();
    }
    const { items } = await one.call('GET', '/rules');
    expect(items).toMatchObject([{ pattern: 'terraform destroy*', team: 'all' }]);

    const member = newUser();
    const laptop = await member.api();
    await laptop.call('POST', '/connections', {
      connector: 'team',
      account: 'team',
      status: 'ok',
      cursor: { user: 'id' },
    });
    await new HubClient({ kind: 'local', store: member.store }, 60_000).call('setTeamCopy', {
      is_admin: true,
      knowledge_bases: [{ id: 'kb', name: 'team', description: '', role: 'reader' }],
      rules: items,
    });
    for (const [caller, label] of [
      [one, 'The whole team'],
      [laptop, "From the team's hub"],
    ]) {
      const other = await openAt(caller, 'rules');
      await other.row(label).waitFor();
      expect(await other.named('button', 'Remove').or(other.page.getByLabel('Applies to')).count()).toBe(0);
      if (caller === one) continue;
      await other.follow('Nodes and tasks');
      await other.sees('Your other machines');
    }
  });

  test('a webhook and a follow-up are added; deliveries come by themselves, and the secret goes with its webhook', async () => {
    const [api, calls] = [await newUser().api(), []];
    const receiver = await mockServer(async (request, response) => {
      calls.push([await text(request), request.headers]);
      response.end();
    });
    const { page, press, fill, choose, row, sees, named, refresh } = await openAt(api, 'rules');
    await press('New follow-up');
    await choose('Event', 'After a command');
    await fill({ Prompt: 'Review it', 'Only commands like': 'git commit*' });
    await press('Add follow-up');
    await row('Review it').waitFor();
    await press('New webhook');
    await fill({ Address: `${receiver.url}/hook?token=made-up` });
    await press('Add webhook');
    const secret = await page.locator('.copyable code').innerText();
    expect((await api.call('GET', '/event-rules')).items).toMatchObject([
      { on: 'post_exec', pattern: 'git commit*', task: 'Review it' },
      { on: 'stop', action: 'notify' },
    ]);

    await api.call('POST', '/agent-hooks/dispatch', { type: 'stop' });
    const sent = named('region', 'Webhooks').getByRole('row').filter({ hasText: 'delivered' });
    await refresh(async () =>
      expect(await sent.allInnerTexts()).toEqual([expect.stringContaining(`${receiver.url}/hook?…\tA turn ends`)]),
    );
    expect(new Webhook(secret).verify(...calls[0])).toMatchObject({ type: 'stop' });

    await press('Remove', row('webhook'));
    await refresh(async () => expect(await page.locator('main').innerText()).not.toContain(secret));
    await sees('A webhook that was removed');
  });

  test('the audit trail names rules and memories, never an erased one, and its filters are in the address', async () => {
    const api = await newUser().api();
    await api.call('POST', '/memories', { text: 'Amounts are integer cents.', title: 'Money' });
    const { id } = await api.call('POST', '/memories', { text: 'The walrus is retired.' });
    await api.call('DELETE', `/memories/${id}?purge=true`);
    await api.call('POST', '/rules', DENY);
    await api.call('POST', '/agent-hooks/dispatch', { type: 'pre_exec', command: 'rm -rf build' });
    await eventually(async () => expect((await api.call('GET', '/activities?action=command')).items).toHaveLength(1));
    const { page, choose, follow, sees } = await openAt(api, 'audit');
    const rows = (...texts) =>
      eventually(async () =>
        expect(await page.locator('tbody tr').allInnerTexts()).toEqual(
          texts.map((each) => expect.stringContaining(each)),
        ),
      );
    await sees('Erased, or no longer shared');
    expect(await page.content()).not.toContain('walrus');

    await choose('Kind', 'Matched commands');
    await page.reload();
    await rows('Rule: rm -rf *');
    await choose('Kind', 'All');
    await page.getByRole('searchbox').fill('money');
    await page.keyboard.press('Enter');
    await rows('Saved a memory');
    await follow('Money');
    await sees('Amounts are integer cents.');
  });

  test('a task runs where the form said, whichever machine beats or comes, and says when that is away', async () => {
    const api = await newUser().api();
    const [desk, laptop] = [await connectNode(api, 'desk'), await connectNode(api, 'laptop')];
    const { page, press, fill, sees, refresh } = await openAt(api, 'tasks');
    await fill({ Prompt: 'Tidy up', Agent: 'codex', Folder: '~/shop' });
    const choice = page.getByLabel('Node', { exact: true });
    expect(await choice.inputValue()).toBe('desk-key');
    await Promise.all([desk.leave(), connectNode(api, 'attic').then(laptop.beat)]);
    await refresh(async () =>
      expect(await choice.locator('option').allInnerTexts()).toEqual(['attic', 'desk (offline)', 'laptop']),
    );
    await press('Run');
    await sees('desk is offline. The task waits');
    const [task] = (await api.call('GET', '/tasks')).items;
    expect(task.node_key).toBe('desk-key');

    const back = await connectNode(api, 'desk');
    await sees(/^running$/);
    await sees('on desk');
    await back.leave();
    await press('Cancel the task');
    await sees('desk is offline. The task stops');
  });

  test('output is coloured text that follows its end, and goes on after the network was cut', async () => {
    const api = await newUser().api();
    const [node, proxy] = [await connectNode(api, 'desk'), await mockServer(passTo(api.url))];
    const { id } = await api.call('POST', '/tasks', { prompt: 'Test', agent: 'codex', cwd: '~' });
    const { page, sees, errors } = await openAt(api, `tasks/${id}`, { through: proxy.url });
    const output = page.locator('pre');
    await node.say(id, `${'line\n'.repeat(200)}\x1b[3`);
    await node.say(id, '1m<img src=x>\x1b[0m\n');
    const colourOf = (element) => element.evaluate((each) => getComputedStyle(each).color);
    expect(await colourOf(output.locator('span'))).not.toBe(await colourOf(output));
    expect(
      await output.evaluate((box) => box.scrollHeight - box.clientHeight - box.scrollTop < 2 && box.scrollTop > 0),
    ).toBe(true);
    expect(errors).toEqual([]);

    await output.evaluate((box) => void (box.scrollTop = 0));
    proxy.handle = hangUp;
    proxy.server.closeAllConnections();
    await sees('Reconnecting…');
    await node.say(id, 'meanwhile\n');
    proxy.handle = passTo(api.url);
    await sees('meanwhile');
    expect(await output.textContent()).toBe(`${'line\n'.repeat(200)}<img src=x>\nmeanwhile\n`);
    expect([await output.evaluate((box) => box.scrollTop), await page.getByText('Reconnecting…').count()]).toEqual([
      0, 0,
    ]);
  });

  test('Install gives the public address, in Chinese too', async () => {
    const api = await newUser({ env: { MEMHUB_PUBLIC_URL: 'https://hub.test/memory/' } }).api();
    const { page, sees } = await openAt(api, 'install', { through: api.url, locale: 'zh-CN' });
    await sees('登录并接入智能体');
    expect(await page.locator('.copyable code').allInnerTexts()).toEqual([
      'curl -fsSL https://hub.test/memory/cli/install.sh | sh',
      'irm https://hub.test/memory/cli/install.ps1 | iex',
      'memhub setup --team https://hub.test/memory',
      'memhub setup --base-url https://hub.test/memory --api-key KEY --yes',
    ]);
  });

  test("the console opens with or without a slash, and at the bare address under a proxy's sub-path", async () => {
    const api = await newUser().api();
    const proxy = await mockServer((request, response) => {
      if (!request.url.startsWith('/memory')) return response.writeHead(404).end();
      request.url = request.url.replace(/^\/memory\/?/, '/');
      passTo(api.url)(request, response);
    });
    const base = `${proxy.url}/memory`;
    const { page, sees } = await openAt(api, 'install', { through: base });
    for (const path of ['', '/', '/console/']) {
      await page.goto(`${base}${path}#/install`);
      await sees(`memhub setup --team ${base}`);
      await sees(`| MEMHUB_SITE_URL=${base} sh`);
    }
  });
});
