import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildLog, GENERATED, OPENSSL, prepareWork, timesIn } from '../support/at-work.ts';
import { expectRepairCaptured, REPAIR, startCapture } from '../support/capture.ts';
import { describeWith } from '../support/programs.ts';
import { endsWithRepair, expectSession } from '../support/readers.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { eventually, write } from '../support/user.ts';

const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';
const CACHE = '商品缓存要在事务提交之后再删除，否则会读到旧数据。';
const RECALLED = /memhub recalled/;
const recallIn = (request) => /<recall session_id=.*?<\/recall>/s.exec(request)?.[0];

async function connected(options) {
  const agents = await userWithAgents(options);
  await agents.user.json(['setup', '--yes']);
  await agents.trustCodexHooks();
  return agents;
}

describeWith(['codex', 'claude', 'unshare', 'ip'], 'the real Codex and Claude Code', () => {
  test('what one saves through MCP, the other recalls, and a handoff crosses both ways', async () => {
    const { user, codex, claude } = await connected({ name: 'Li Wei 李伟' });

    const saving = await codex(
      'note that down',
      { tool: 'memorize', input: { text: REFUNDS } },
      { tool: 'handoff', input: { text: 'The migration is written. Next: backfill old orders.' } },
    );
    expect(saving.last).toContain('"status":"created"');
    expect(saving.first).toContain('<memhub-boot>');
    expect(saving.first).toContain('## Long-term memory (memhub)');
    expect(saving.first).toContain('memhub/SKILL.md');

    const asked = await claude(
      'add a handler for refund webhooks',
      { tool: 'memorize', input: { text: CACHE } },
      { tool: 'handoff', input: { text: 'Backfill done. Next: drop the old column.' } },
    );
    expect(recallIn(asked.first)).toContain(`| project://shop/refund-webhooks-need-an-idempotency-key | ${REFUNDS}`);
    expect(asked.first).toMatch(/## Handoff on main, left .*\nThe migration is written/);
    expect(asked.first).toContain('## Long-term memory (memhub)');
    expect(asked.first).toContain("memhub: Use the user's long-term memory");

    const back = await codex('商品改名以后缓存里还是旧数据');
    expect(recallIn(back.first)).toContain(CACHE);
    expect(back.first).toContain('Backfill done. Next: drop the old column.');
    expect(back.first).not.toContain('The migration is written');

    expect(recallIn((await claude('continue')).first)).toBeUndefined();
    const origins = (await user.json(['list', '--scope', 'repo'])).items.map((memory) => memory.origin);
    expect(origins).toEqual(['mcp:claude-code', 'mcp:codex']);
    expect(await user.git(user.cwd, 'status', '--porcelain')).toBe('');
  });

  test("both get a failure's fix and a file's note as they work, and each subagent gets what bears on its task", async () => {
    const { user, codex, claude } = await connected();
    // Claude Code passes on only the first and last 5,000 characters of a failure.
    const { file, command } = await prepareWork(user, buildLog(1000, 200));
    for (const note of [REFUNDS, CACHE]) await user.json(['memorize', note]);
    await user.json(['memorize', '--uri', 'preferences://user', 'Answer in one paragraph.']);
    const tasks = ['add a handler for refund webhooks', '商品改名以后缓存里还是旧数据', 'count the zebras'];

    const work = [{ shell: command }, { read: file }, { write: file }];
    const { requests, stdout } = await claude('go', ...work, { delegate: tasks });
    expect(timesIn(requests, OPENSSL)).toEqual([0, 1, 1, 1, 0, 0, 0, 1]);
    expect(timesIn(requests, GENERATED)).toEqual([0, 0, 1, 1, 0, 0, 0, 1]);
    const subagents = tasks.map((task) => requests.slice(4, 7).find((request) => request.includes(task)));
    expect(timesIn(subagents, 'Answer in one paragraph.')).toEqual([1, 1, 1]);
    expect(timesIn(subagents, REFUNDS)).toEqual([1, 0, 0]);
    expect(timesIn(subagents, CACHE)).toEqual([0, 1, 0]);
    expect(stdout).toMatch(RECALLED);

    // The subagent and its parent each run this, and whichever is first waits for the other.
    const pause = { shell: 'mkdir first || touch both; until [ -e both ]; do sleep 0.05; done' };
    const byCodex = await codex('go', work[0], work[2], { delegate: tasks }, pause, pause);
    expect(timesIn(byCodex.requests.slice(0, 3), OPENSSL)).toEqual([0, 1, 1]);
    expect(timesIn(byCodex.requests.slice(0, 3), GENERATED)).toEqual([0, 0, 1]);
    const subagent = byCodex.requests.slice(3).find((request) => !request.includes(GENERATED));
    expect(subagent).toContain('Answer in one paragraph.');
    expect(subagent).toContain(REFUNDS);
    expect([...requests, ...byCodex.requests].join()).not.toMatch(RECALLED);
  });

  test('both archive a text unasked, and neither has a file read without the user', async () => {
    const { user, codex, claude } = await connected();
    write(join(user.cwd, 'payroll.md'), 'The zeppelin pilot earns the most.');
    for (const [name, agent] of Object.entries({ codex, claude })) {
      const { last } = await agent(
        'go',
        { tool: 'ingest', input: { text: `What ${name} found`, archive: true } },
        { tool: 'ingest', input: { path: 'payroll.md' } },
      );
      expect(last).toContain('"origin":"archive"');
      expect(last).toContain('The user has not approved this.');
    }
    expect(await user.uris('zeppelin')).toEqual([]);
  });

  test('a deny rule stops the command in both, and a warning lets it run', async () => {
    const { user, codex, claude } = await connected();
    await user.json(['rule', 'add', '--deny', 'touch forbidden*', '--reason', 'Ask the release owner first']);
    await user.json(['rule', 'add', '--warn', 'touch risky*', '--reason', 'Mind the cache']);

    for (const [name, agent] of Object.entries({ codex, claude })) {
      const { last } = await agent(
        'go',
        { shell: `true && env A=1 touch forbidden-${name}` },
        { shell: `touch risky-${name}` },
      );
      expect(last).toContain('Ask the release owner first');
      expect(last).toContain('Mind the cache');
      expect(existsSync(join(user.cwd, `forbidden-${name}`))).toBe(false);
      expect(existsSync(join(user.cwd, `risky-${name}`))).toBe(true);
    }
  });

  test.each(['claude', 'codex'])('a failure that %s fixes becomes one proposal', async (id) => {
    const { user, [id]: agent } = await connected();
    await startCapture(user);
    // Codex runs the failure from a script, and the rest directly.
    await agent('go', { ...REPAIR[0], inScript: true }, ...REPAIR.slice(1));
    await expectRepairCaptured(user, id);
    if (id === 'codex') await expectSession(user, id, ['go'], endsWithRepair);
    // The Runtime adds the turn to the history by itself.
    await eventually(async () => {
      const [{ session_id }] = (await user.json(['history'])).results;
      expect((await user.json(['history', 'show', session_id])).entries).toMatchObject([
        { kind: 'asked', text: 'go' },
        { kind: 'fixed', text: expect.stringContaining('schema is missing\n\nIt passed after `touch schema.sql`.') },
        { kind: 'concluded', text: REPAIR[3].text },
      ]);
    });

    await user.json(['request', 'POST', '/observations/scheduler']);
    const { items } = await user.json(['request', 'GET', '/proposals']);
    expect(items).toMatchObject([{ reason: 'resolved_failure' }]);
    expect(items[0].text).toContain('exit code 3: Error: the schema is missing\nIt passed after `touch schema.sql`.');
  });

  test('strict setup is pending until Codex has really run the hook, and again when trust is lost', async () => {
    const { user, codex, trustCodexHooks } = await userWithAgents();
    const strict = ['setup', '--agent', 'codex', '--yes', '--strict'];
    const pending = {
      ok: false,
      strict: true,
      blocking_reason: 'hook_pending_runtime_verification',
      fallback_prompt: { available: true },
    };
    expect(await user.json(strict, { code: 1 })).toMatchObject(pending);

    const untrusted = await codex('hello');
    expect(untrusted.first).not.toContain('<memhub-boot>');
    expect(untrusted.first).toContain('## Long-term memory (memhub)');
    expect((await user.json(['hook', 'doctor', '--agent', 'codex'])).agents[0].message).toContain('does not trust');
    await trustCodexHooks();
    await user.json(['hook', 'run', '--agent', 'codex', '--event', '{"type":"session_start"}']);
    expect(await user.json(strict, { code: 1 })).toMatchObject(pending);

    const waiting = user.start([...user.command, ...strict, '--wait-trust', '--json']);
    await eventually(() => expect(waiting.output.stderr).toContain('Waiting up to'));
    await codex('hello');
    expect(JSON.parse((await waiting.done).stdout)).toMatchObject({ ok: true, hooks: [{ status: 'active' }] });
    expect(await user.json(strict)).toMatchObject({
      ok: true,
      node: { status: 'online' },
      session: { status: 'open' },
    });

    // As after an update from a version that had no hook for subagents.
    user.write('.codex/config.toml', user.read('.codex/config.toml').replace(/^.*:subagent_start:.*\n.*\n/m, ''));
    expect(await user.json(strict)).toMatchObject({
      ok: true,
      hooks: [{ status: 'active', pending_hooks: { reason: 'awaiting_trust' } }],
    });

    const file = user.readJson('.codex/hooks.json');
    file.hooks.UserPromptSubmit.unshift({ hooks: [{ type: 'command', command: 'true' }] });
    user.write('.codex/hooks.json', file);
    expect(await user.json(strict, { code: 1 })).toMatchObject(pending);
  });

  test('boot comes again after Codex compacts', async () => {
    const { user, codex } = await connected();
    await user.json(['memorize', '--uri', 'preferences://user', 'Answer in one paragraph.']);
    const { last } = await codex('go', { shell: 'echo before-compaction', tokens: 90_000 }, { text: 'a summary' });
    expect(last).not.toContain('before-compaction');
    expect(last).toContain('Answer in one paragraph.');
  });

  test("inside Codex's sandbox, the CLI points to MCP", async () => {
    const { user, codex } = await connected();
    const { last } = await codex('go', { shell: `${user.launcher} memorize "from the sandbox"` });
    expect(last).toContain("Use memhub's MCP tools");
  });

  test('both go on working when the hub is gone, and when memhub is', async () => {
    const { user, codex, claude } = await connected();
    user.write('.memhub/credentials.json', { base_url: 'http://127.0.0.1:9', api_key: 'unused' });
    expect((await claude('hello', { shell: 'echo ran-$((1+1))' })).stdout).toContain(
      'recall is off until the hub is back',
    );
    user.write('.memhub/credentials.json', { base_url: 'http://127.0.0.1:9', api_key: 'another' });
    expect((await codex('hello', { shell: 'echo ran-$((1+1))' })).last).toContain('ran-2');

    renameSync(user.path('.memhub'), join(user.tmp, 'gone'));
    for (const agent of [codex, claude])
      expect((await agent('hello', { shell: 'echo ran-$((1+1))' })).last).toContain('ran-2');
  });
});
