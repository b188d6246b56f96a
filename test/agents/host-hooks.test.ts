// The one suite that every host passes, on stand-ins. The real ones run in real-agents and real-hosts.
import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { valueAt } from '../../src/system/config-files/format.ts';
import { GENERATED } from '../support/at-work.ts';
import { connect } from '../support/mcp-client.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { cursorPayload, playSession } from '../support/stand-ins/index.ts';
import { dataIn, HOST_IDS } from '../support/user-configs.ts';
import { connectedUser, lastingUser, newUser } from '../support/user.ts';

const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days. 退款要幂等。';
const ASKING = { prompt: 'add a handler for refund webhooks' };
const EDITING = { edit: 'src/api/client.ts' };
const PREFERENCE = 'Answer in one paragraph.';
const count = (text, part) => text.split(part).length - 1;
const seen = ({ system, added }) => `${system ?? ''}\n${added}`;

async function remembering(user) {
  await user.repo('.', 'git@example.com:acme/shop.git');
  await user.json(['setup', '--yes', '--agent', 'all']);
  for (const note of [REFUNDS, GENERATED]) await user.json(['memorize', note]);
  await user.json(['memorize', '--uri', 'preferences://user', PREFERENCE]);
  await user.json(['rule', 'add', '--deny', 'git push*--force*', '--reason', 'Ask the release owner first']);
  await user.json(['rule', 'add', '--warn', 'make deploy*', '--reason', 'Mind the cache']);
  return user;
}

/** Where each host finds its server. */
const SERVERS = {
  codex: ['toml', '.codex/config.toml', 'mcp_servers', 'memhub'],
  claude: ['json', '.claude.json', 'mcpServers', 'memhub'],
  opencode: ['json', '.config/opencode/opencode.json', 'mcp', 'memhub'],
  openclaw: ['json5', '.openclaw/openclaw.json', 'mcp', 'servers', 'memhub'],
  cursor: ['json', '.cursor/mcp.json', 'mcpServers', 'memhub'],
  pi: ['json', '.pi/agent/mcp.json', 'mcpServers', 'memhub'],
  hermes: ['yaml', '.hermes/config.yaml', 'mcp_servers', 'memhub'],
  zcode: ['json', '.zcode/cli/config.json', 'mcp', 'servers', 'memhub'],
  dsh: ['yaml', '.dsh/cordis.patch.yml', 1, 'insert', 0, 'config'],
  gemini: ['json', '.gemini/settings.json', 'mcpServers', 'memhub'],
  copilot: ['json', '.copilot/mcp-config.json', 'mcpServers', 'memhub'],
};

describeWith(['python3'], 'every host', () => {
  let user;
  beforeAll(async () => void (await remembering((user = lastingUser({ name: `Li's "李" $HOME #1` })))));
  afterAll(() => user.close());

  describe.each(HOST_IDS)('%s', (id) => {
    const level = ['codex', 'claude'].includes(id) ? 'quick' : 'ci';

    test('gets boot once, a recall once, and nothing for small talk; its hook is then active', async () => {
      const [first, second, third] = await playSession(user, id, [ASKING, ASKING, { prompt: 'thanks' }]);
      expect(count(seen(first), PREFERENCE)).toBe(1);
      expect(first.added).toContain(`| ${REFUNDS}`);
      // OpenClaw keeps no recall in its history.
      expect(second.added.includes(REFUNDS)).toBe(id === 'openclaw');
      expect(third.added).toBe('');
      expect((await user.json(['hook', 'doctor', '--agent', id])).status).toBe('active');
    });

    test("obeys the repository's rules, for its shell tool alone, and gets the note on a file", async () => {
      const [, denied, warned, plain, other, edited] = await playSession(user, id, [
        { prompt: 'go' },
        { command: 'cd app && git push origin --force' },
        { command: 'make deploy' },
        { command: 'git push' },
        { command: 'git push --force', tool: 'write_file' },
        EDITING,
      ]);
      expect(denied.blocked).toContain('Ask the release owner first');
      expect(count(warned.added, 'Mind the cache')).toBe(1);
      for (const { blocked } of [warned, plain, other, edited]) expect(blocked).toBeFalsy();
      expect(plain.added).toBe('');
      expect(count(edited.added, `| ${GENERATED}`)).toBe(1);
      expect(edited.added).not.toContain('memhub recalled');
    });

    testFrom(level, 'gets boot and recall again after compaction', async () => {
      const [, , after] = await playSession(user, id, [ASKING, { compact: true }, ASKING]);
      expect(count(seen(after), PREFERENCE)).toBe(1);
      expect(after.added).toContain(REFUNDS);
    });

    testFrom(level, 'starts the MCP server from its own entry', async () => {
      const [format, file, ...path] = SERVERS[id];
      const { command, args = [] } = valueAt(dataIn(format, user.read(file)), path);
      const argv = [command, args].flat().map((word) => word.replace('${workspaceFolder}', user.cwd));
      const client = await connect(user, { argv, cwd: id === 'cursor' ? user.home : user.cwd });
      // OpenClaw works in a folder of its own.
      if (id === 'openclaw') expect(args).toContain(`--cwd=${user.path('.openclaw/workspace')}`);
      expect((await client.call('status')).repo).toBe('example.com/acme/shop');
    });
  });

  testFrom(
    'ci',
    'with the hub dead, rules hold and the user is told; with memhub damaged or gone, nothing is blocked',
    async () => {
      const own = await remembering(newUser({ spawn: true }));
      const [hub, steps] = [await own.api(), [ASKING, { command: 'git push --force' }]];
      await own.json(['login', ...hub.flags]);
      await playSession(own, 'claude', steps);
      process.kill(hub.pid, 'SIGKILL');
      for (const id of HOST_IDS) {
        // The user is told once for each outage.
        for (const name of readdirSync(own.path('.memhub/state')))
          if (name.startsWith('outage')) rmSync(own.path(`.memhub/state/${name}`));
        const [asked, denied] = await playSession(own, id, steps);
        expect(asked.notice, id).toContain('recall is off until the hub is back');
        expect(denied.blocked, id).toContain('Ask the release owner first');
      }

      const harms = [
        () => own.write(own.launcher, '#!/bin/sh\nif ('),
        () => renameSync(own.path('.memhub'), join(own.tmp, 'gone')),
      ];
      for (const harm of harms) {
        harm();
        for (const id of HOST_IDS) {
          const [asked, ran] = await playSession(own, id, steps);
          expect([seen(asked).trim(), ran.blocked ?? undefined], id).toEqual(['', undefined]);
        }
      }
    },
  );

  testFrom(
    'ci',
    "Hermes' boot fits its section, an older Hermes gets it with each prompt, and its cache goes with the plugin",
    async () => {
      const own = await remembering(newUser());
      await own.json(['memorize', '--uri', 'core://agent', 'A long rule. '.repeat(900)]);
      const parts = [{ type: 'text', text: ASKING.prompt }, { type: 'image_url' }];
      const [asked] = await playSession(own, 'hermes', [{ prompt: parts }]);
      expect([asked.system, asked.added]).toEqual([
        expect.stringContaining(PREFERENCE),
        expect.stringContaining(REFUNDS),
      ]);

      own.env.TERMINAL_CWD = own.cwd;
      for (const { added } of await playSession(own, 'hermes', [ASKING, ASKING], { old: true }))
        expect([count(added, PREFERENCE), count(added, '<recall ')]).toEqual([1, 1]);
      expect(existsSync(own.path('.hermes/plugins/memhub/__pycache__'))).toBe(true);
      await own.json(['uninstall']);
      expect(existsSync(own.path('.hermes'))).toBe(false);
    },
  );

  test("a prompt whose hook overtakes the session's start gets no second boot", async () => {
    const { dispatch } = await user.api();
    expect((await dispatch({ type: 'prompt', prompt: 'go', with_boot: 'after_compaction' })).context).toBeUndefined();
  });

  /** What of the memory a chat reaches. Deny rules hold in every chat. */
  async function reachedIn(id, tool, script) {
    const steps = [ASKING, { tool, command: 'x' }, { command: 'memhub search x' }, { command: 'git push --force' }];
    const [asked, called, ran, denied, edited] = await playSession(user, id, [...steps, EDITING], script);
    expect(denied.blocked).toContain('Ask the release owner first');
    const reached = {
      boot: seen(asked).includes(PREFERENCE),
      recall: seen(asked).includes(REFUNDS),
      tools: !called.blocked,
      command: !ran.blocked,
      files: edited.added.includes('Do not edit it'),
    };
    return Object.keys(reached).filter((name) => reached[name]);
  }
  /** Each case starts several hooks, so only the first two are in a quick run. */
  function testChats(id, tool, cases, common) {
    for (const [index, [who, expected, script]] of cases.entries())
      testFrom(index < 2 ? 'quick' : 'ci', `${id}, with ${who}, reaches [${expected}]`, async () =>
        expect(await reachedIn(id, tool, { ...common, ...script })).toEqual(expected),
      );
  }
  const ALL = ['boot', 'recall', 'tools', 'command', 'files'];

  const OWNED = { commands: { ownerAllowFrom: ['telegram:1', '*'] } };
  const MERGED = { ...OWNED, bindings: [{ session: { groupScope: 'main' } }] };
  const from = (senderId, chatId = senderId, channel = 'telegram') => ({ channel, senderId, chatId });
  const OPENCLAW_CHATS = [
    ['the owner, directly', ALL, { chat: from('1'), requester: { senderIsOwner: true } }],
    ['a stranger', [], { chat: from('2'), requester: { senderIsOwner: false } }],
    ["the owner's id on another service", [], { chat: from('1', '1', 'discord') }],
    ['an unnamed sender', [], { chat: { channel: 'telegram' } }],
    ['anyone, with no owner set', [], { chat: from('1'), config: {} }],
    ['the owner in a group', [], { chat: from('1'), session: 'telegram:group:42', requester: { senderIsOwner: true } }],
    ['a group in the main session', [], { chat: from('1', '-5'), config: MERGED, requester: { senderIsOwner: true } }],
    ['a webhook or a timer', [], { chat: { trigger: 'cron' } }],
    ['another session', [], { chat: { inputProvenance: { kind: 'inter_session' } } }],
    ['its own web page', ALL, { chat: from('ui', 'main', 'webchat') }],
    ["a team's web page", [], { chat: from('ui', 'main', 'webchat'), config: { gateway: { roles: {} } } }],
    [
      'an owner whom only it knows',
      ['tools', 'command', 'files'],
      { chat: from('3'), requester: { senderIsOwner: true } },
    ],
  ];
  testChats('openclaw', 'memhub__memorize', OPENCLAW_CHATS, { config: OWNED });

  const inChat = (USER_ID, kind = 'dm', PLATFORM = 'telegram', CHAT_ID = USER_ID) => ({
    platform: PLATFORM,
    chat: { PLATFORM, USER_ID, CHAT_ID, KEY: `agent:main:${PLATFORM}:${kind}:${CHAT_ID}` },
  });
  const allowing = (TELEGRAM_ALLOWED_USERS) => ({ env: { TELEGRAM_ALLOWED_USERS } });
  const ADMIN = { extra: { allow_admin_from: [1] } };
  const HERMES_CHATS = [
    ['its only allowed user', ALL, { ...inChat('1'), ...allowing('1') }],
    ['a stranger', [], { ...inChat('2'), ...allowing('1') }],
    ['one of two allowed users', [], { ...inChat('1'), ...allowing('1, 2') }],
    ['its admin', ALL, { ...inChat('1'), ...allowing('1,2'), ...ADMIN }],
    ['an allowed user who is no admin', [], { ...inChat('2'), ...allowing('2'), ...ADMIN }],
    ['its admin in a group', [], { ...inChat('1', 'group'), ...ADMIN }],
    ["its admin in Slack's group messages", [], { ...inChat('1', 'dm', 'slack', 'C1'), ...ADMIN }],
    ['a chat that it says nothing about', [], { platform: 'discord', ...allowing('1') }],
    ['a timer', [], { platform: 'cron' }],
    ["a gateway's subagent", [], { platform: 'subagent', extra: {} }],
    ["a terminal's subagent", ALL, { platform: 'subagent' }],
  ];
  testChats('hermes', 'mcp__memhub__memorize', HERMES_CHATS);

  test('Gemini gets boot again when its transcript shows a compression since the last one', async () => {
    const transcript_path = join(user.tmp, 'chat.jsonl');
    const getsBootAfter = async (...texts) => {
      user.write(transcript_path, texts.map((text) => JSON.stringify({ content: [{ text }] })).join('\n'));
      const input = JSON.stringify({
        hook_event_name: 'BeforeAgent',
        session_id: 'long',
        prompt: 'go',
        transcript_path,
      });
      return (await user.exec([user.launcher, 'hook', 'handle', 'gemini'], { input })).stdout.includes(PREFERENCE);
    };
    const [boot, compressed] = ['<hook_context>[memhub-boot]', 'Got it. Thanks for the additional context!'];
    expect(await getsBootAfter()).toBe(true);
    expect(await getsBootAfter(boot, JSON.stringify({ text: compressed }))).toBe(false);
    expect(await getsBootAfter(boot, compressed)).toBe(true);
    expect(await getsBootAfter(boot, compressed, boot)).toBe(false);
  });

  test('Gemini gets no angle brackets, and what it got is not saved or searched for again', async () => {
    const [{ added }] = await playSession(user, 'gemini', [ASKING]);
    expect(added).toMatch(/^\[memhub-boot\]\n[^<>]*\n\[\/recall\]$/);
    expect((await user.json(['memorize', `Seen today.\n${added}`])).text).toBe('Seen today.');
    const [wrapped] = await playSession(user, 'gemini', [
      { prompt: `<hook_context>${ASKING.prompt}</hook_context>\n\nthanks` },
    ]);
    expect(wrapped.added).not.toContain('[recall');
  });
});

test("Cursor, which also runs Claude Code's hooks, gets each recall once", async () => {
  const user = await connectedUser();
  await user.json(['memorize', REFUNDS]);
  await user.json(['rule', 'add', '--deny', 'git push*', '--reason', 'Ask first']);
  const viaClaude = (name, fields) =>
    user.hook({ hook_event_name: 'UserPromptSubmit' }, { input: cursorPayload(name, { cwd: user.cwd, ...fields }) });

  expect(await viaClaude('beforeSubmitPrompt', ASKING)).toEqual({
    continue: true,
    additional_context: expect.stringContaining(REFUNDS),
  });
  expect((await viaClaude('preToolUse', { tool_name: 'Shell', tool_input: { command: 'git push' } })).permission).toBe(
    'deny',
  );
  expect((await user.json(['hook', 'doctor', '--agent', 'claude'])).status).not.toBe('active');

  await user.json(['install', '--agent', 'cursor']);
  expect(await viaClaude('sessionStart', { session: 'two' })).toEqual({});
  expect(await viaClaude('beforeSubmitPrompt', { ...ASKING, session: 'two' })).toEqual({});
  expect((await playSession(user, 'cursor', [ASKING], { session: 'two' }))[0].added).toContain(REFUNDS);
});
