// How to run each of the other real agents offline, and the suite that all of them pass.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buildLog, GENERATED, OPENSSL, prepareWork, timesIn } from './at-work.ts';
import { expectRepairCaptured, REPAIR, startCapture } from './capture.ts';
import { MODEL_URL, userWithModel } from './model-user.ts';
import { describeWith, PROGRAMS, testFrom } from './programs.ts';
import { endsWithRepair, expectSession } from './readers.ts';
import { eventually } from './user.ts';

const API = `${MODEL_URL}/v1`;
const NODE = PROGRAMS['a current Node'];
const flags = (prefix, names) => Object.fromEntries(names.split(' ').map((name) => [prefix + name, '1']));

const opencode = (program) => ({
  env: flags('OPENCODE_DISABLE_', 'AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS SHARE'),
  files: {
    '.config/opencode/opencode.jsonc': `{ // mine
  "model": "mock/scripted",
  "provider": { "mock": { "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": "${API}", "apiKey": "dummy" }, "models": { "scripted": {} } } },
}`,
  },
  hasSubagents: true,
  argv: (prompt, again) => [program, 'run', ...(again ? ['--continue'] : []), prompt],
});

/**
 * `argv` runs a turn; with `again`, in the session before. `agent` is memhub's name for it, if that differs.
 * `logLines` is for a host that cuts a longer output before its plugins see it.
 */
const HOSTS = {
  opencode: opencode(PROGRAMS.opencode),
  // Its first run starts a service, which keeps the plugin and the MCP server for later runs.
  opencode2: {
    ...opencode(PROGRAMS.opencode2),
    agent: 'opencode',
    service: / serve --service/,
    // A turn does not wait for MCP servers to start.
    warmUp: (user) =>
      eventually(async () =>
        expect((await user.exec([PROGRAMS.opencode2, 'mcp', 'list'])).stdout).toContain('connected'),
      ),
  },
  pi: {
    env: { ...flags('PI_', 'OFFLINE SKIP_VERSION_CHECK'), PI_TELEMETRY: '0' },
    files: {
      '.pi/agent/models.json': {
        providers: { mock: { baseUrl: API, api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'scripted' }] } },
      },
    },
    argv: (prompt, again) => [
      NODE,
      PROGRAMS.pi,
      '-p',
      '--model',
      'mock/scripted',
      ...(again ? ['--continue'] : []),
      prompt,
    ],
  },
  gemini: {
    env: { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: MODEL_URL, GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      '.gemini/settings.json': `{ // mine
  "security": { "auth": { "selectedType": "gemini-api-key" } },
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false }
}`,
    },
    argv: (prompt, again) => [
      NODE,
      PROGRAMS.gemini,
      '--model=gemini-2.5-flash',
      '--approval-mode=yolo',
      ...(again ? ['--resume=latest'] : []),
      '-p',
      prompt,
    ],
  },
  copilot: {
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: API,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'scripted',
    },
    files: { '.copilot/mcp-config.json': { mcpServers: {} } },
    argv: (prompt, again) => [PROGRAMS.copilot, '-p', prompt, '--allow-all-tools', ...(again ? ['--continue'] : [])],
    tellsLastMessage: false,
    hasSubagents: true,
  },
  openclaw: {
    env: flags('OPENCLAW_', 'NO_AUTO_UPDATE DISABLE_BONJOUR OFFLINE SKIP_CHANNELS'),
    files: {
      '.openclaw/workspace/AGENTS.md': '# Mine\n',
      '.openclaw/openclaw.json': `{ // mine
  update: { checkOnStart: false },
  gateway: { mode: 'local', bind: 'loopback', auth: { mode: 'token', token: 'dummy' } },
  agents: { defaults: { model: { primary: 'mock/scripted' } } },
  models: { providers: { mock: { baseUrl: '${API}', apiKey: 'dummy', api: 'openai-completions', models: [{ id: 'scripted', name: 'scripted' }] } } },
}`,
    },
    argv: (prompt) => [NODE, PROGRAMS.openclaw, 'agent', '--local', '--session-id', 'one', '-m', prompt],
    workspace: '.openclaw/workspace',
    logLines: 1000,
  },
  hermes: {
    files: {
      '.hermes/config.yaml': `# mine
model: { provider: custom, default: scripted, base_url: '${API}', api_key: dummy, context_length: 200000 }
security: { tirith_enabled: false, allow_lazy_installs: false }
`,
    },
    argv: (prompt) => [PROGRAMS.hermes, 'chat', '--quiet', '--yolo', '--query', prompt],
    hasPolicy: false,
    logLines: 1000,
  },
  dsh: {
    env: { DSH_TELEMETRY_DISABLED: '1', DEEPSEEK_API_KEY: 'dummy', DEEPSEEK_BASE_URL: API },
    files: { '.dsh/cordis.patch.yml': '# mine\n[]\n' },
    argv: (prompt) => [NODE, PROGRAMS.dsh, '--profile', 'headless', prompt],
    hasSubagents: true,
  },
};

export async function userWithHost(id) {
  const { env, files, argv, workspace, service } = HOSTS[id];
  const quiet = { DO_NOT_TRACK: '1', NO_COLOR: '1', npm_config_offline: 'true' };
  const { user, turn, model } = await userWithModel({ name: "Li's 李伟 #1", env: { ...quiet, ...env } });
  for (const [name, content] of Object.entries(files)) user.write(name, content);
  if (service) onTestFinished(() => user.signal('SIGTERM', service));
  return {
    user,
    folder: workspace ? user.path(workspace) : user.cwd,
    ask: (prompt, ...steps) => turn(argv(prompt, false), steps),
    turn,
    model,
    askAgain: (prompt, ...steps) => turn(argv(prompt, true), steps),
  };
}

const REFUNDS = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';
const CACHE = '商品缓存要在事务提交之后再删除，否则会读到旧数据。';
const count = (text, part) => text.split(part).length - 1;

export function describeRealHost(id, timeout) {
  const { agent = id, warmUp, logLines = 3000, hasSubagents, argv } = HOSTS[id];
  const hasReader = ['opencode', 'pi', 'gemini', 'copilot'].includes(agent);
  describeWith([id, 'a current Node', 'unshare', 'ip'], `the real ${id}`, () => {
    test(
      'gets boot, recall, policy and skill, saves through MCP, obeys rules, and is captured',
      { timeout },
      async () => {
        const { user, folder, ask, askAgain, turn } = await userWithHost(id);
        const [installed] = (await user.json(['install'])).agents.filter(({ status }) => status !== 'skipped');
        expect(installed).toMatchObject({ agent, status: 'installed' });
        const here = { cwd: folder };
        await user.json(['memorize', REFUNDS], here);
        await user.json(['memorize', '--uri', 'preferences://user', 'Answer in one paragraph.']);
        await user.json(['rule', 'add', '--deny', 'touch forbidden*', '--reason', 'Ask the release owner first'], here);
        await user.json(['rule', 'add', '--warn', 'touch risky*', '--reason', 'Mind the cache'], here);
        await startCapture(user);
        await warmUp?.(user);

        const prompts = ['add a handler for refund webhooks', '商品改名以后缓存里还是旧数据'];
        const { first, last } = await ask(
          prompts[0],
          { shell: 'true && touch forbidden' },
          { shell: 'touch risky' },
          { tool: 'memorize', input: { text: CACHE } },
          ...REPAIR,
        );
        await expectRepairCaptured(user, agent, HOSTS[id].tellsLastMessage);
        expect(count(first, 'Answer in one paragraph.')).toBe(1);
        expect(first).toMatch(/[<[]recall session_id=.*\n.* \| Refund webhooks need an idempotency key/);
        expect(first.includes('## Long-term memory (memhub)')).toBe(HOSTS[id].hasPolicy ?? true);
        expect(first).toMatch(/Use the user(.|&apos;)s long-term memory/);
        expect(last).toContain('Ask the release owner first');
        expect(count(last, 'Mind the cache')).toBe(1);
        expect(['forbidden', 'risky'].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
        expect((await user.json(['hook', 'doctor', '--agent', agent])).status).toBe('active');
        const { items } = await user.json(['list'], here);
        expect(items.find(({ origin }) => origin.startsWith('mcp:'))?.scope).toBe('repo');

        // The second turn goes on by the command that the history offers.
        const session = hasReader && (await expectSession(user, agent, prompts.slice(0, 1), endsWithRepair));
        const again = await (session
          ? turn([...argv(prompts[1]), ...session.resume.slice(1)], [])
          : askAgain(prompts[1]));
        if (session) await expectSession(user, agent, prompts);
        expect(again.first).toContain(`| ${CACHE}`);
        expect(count(again.first, 'Answer in one paragraph.')).toBe(1);
      },
    );

    testFrom('slow', "gets a failure's fix and a file's note as it works, once", { timeout }, async () => {
      const { user, folder, ask } = await userWithHost(id);
      await user.json(['install']);
      const { file, command } = await prepareWork(user, buildLog(logLines), folder);
      await user.json(['memorize', REFUNDS], { cwd: folder });
      await user.json(['memorize', '--uri', 'preferences://user', 'Answer in one paragraph.']);
      const delegation = hasSubagents ? [{ delegate: ['add a handler for refund webhooks'] }] : [];
      const { requests } = await ask('go', { shell: command }, { read: file }, { write: file }, ...delegation);
      expect(timesIn(requests.slice(0, 4), OPENSSL)).toEqual([0, 1, 1, 1]);
      expect(timesIn(requests.slice(0, 4), GENERATED)).toEqual([0, 0, 1, 1]);
      expect(requests.join()).not.toContain('memhub recalled');
      if (!hasSubagents) return;
      const subagent = requests.slice(4).find((request) => !request.includes(GENERATED));
      expect([count(subagent, 'Answer in one paragraph.'), count(subagent, REFUNDS)]).toEqual([1, 1]);
    });

    testFrom('slow', 'goes on working when the hub is dead, and when memhub is deleted', { timeout }, async () => {
      const { user, ask } = await userWithHost(id);
      const { agents } = await user.json(['install']);
      user.write('.memhub/credentials.json', { base_url: 'http://127.0.0.1:9', api_key: 'unused' });
      expect((await ask('hello', { shell: 'echo ran-$((1+1))' })).last).toContain('ran-2');
      renameSync(user.path('.memhub'), join(user.tmp, 'gone'));
      expect((await ask('hello', { shell: 'echo ran-$((1+2))' })).last).toContain('ran-3');
      // Then those in the host's own folders, which its configuration still names.
      for (const { path } of agents.flatMap(({ files }) => files))
        if (existsSync(path) && user.read(path).includes('Written by memhub')) rmSync(path);
      expect((await ask('hello', { shell: 'echo ran-$((1+3))' })).last).toContain('ran-4');
    });
  });
}
