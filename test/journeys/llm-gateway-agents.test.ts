import { expect, test } from 'vitest';
import { setUpstream, UPSTREAM_KEY } from '../support/llm-gateway.ts';
import { MODEL_URL } from '../support/model-user.ts';
import { describeWith, testFrom } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { eventually } from '../support/user.ts';

const ENABLE = ['setup', '--yes', '--agent', 'codex', '--enable-llm-gateway'];
const STEP = { shell: 'echo through-$((40 + 2))' };

async function expectTwoCalls(user, path) {
  await eventually(async () => {
    const { items } = await user.json(['gateway', 'usage']);
    const call = { path, outcome: 'completed', input_tokens: 10, output_tokens: 1, model: expect.any(String) };
    expect(items).toMatchObject([call, call]);
  });
}

describeWith(['codex', 'claude', 'unshare', 'ip'], 'real agents through the LLM gateway', () => {
  test('Codex gets its key from the command, which starts the hub, and shows a refusal', async () => {
    const { user, codex } = await userWithAgents({ name: 'Li Wei 李伟' });
    const before = user.read('.codex/config.toml');
    setUpstream(user, MODEL_URL);
    await user.json(ENABLE);
    // Neither a hook nor the MCP server may be what starts the hub.
    user.write(
      '.codex/config.toml',
      user.read('.codex/config.toml').replace('[mcp_servers.memhub]', '$&\nenabled = false'),
    );
    await user.json(['runtime', 'stop']);
    await user.json(['hub', 'stop']);

    const turn = await codex('run it', STEP);
    expect(turn.last).toContain('through-42');
    expect(turn.stdout + turn.stderr).not.toContain(UPSTREAM_KEY);
    await expectTwoCalls(user, '/v1/responses');

    await user.json(['config', 'unset', 'upstream_url']);
    const noRetries = '$&\nrequest_max_retries = 0\nstream_max_retries = 0';
    user.write('.codex/config.toml', user.read('.codex/config.toml').replace('[model_providers.memhub]', noRetries));
    const refused = await user.exec(['codex', 'exec', '--json', 'again']);
    expect(refused.stdout).toMatch(/turn\.failed.*memhub's LLM gateway: This hub has no upstream/);

    await user.json(['uninstall']);
    expect(user.read('.codex/config.toml')).toContain(before);
  });

  testFrom('slow', 'Codex gets its key from the shell, and hooks and MCP work beside it', async () => {
    const { user, codex, trustCodexHooks } = await userWithAgents();
    setUpstream(user, MODEL_URL);
    await user.json([...ENABLE, '--gateway-auth', 'env']);
    await trustCodexHooks();
    const { env: withoutKey } = user;
    user.env = { ...withoutKey };
    user.env.MEMHUB_API_KEY = (await user.exec(['/bin/sh', '-c', '. ~/.profile; printf %s "$MEMHUB_API_KEY"'])).stdout;

    const turn = await codex('note that', { tool: 'memorize', input: { text: 'Deploys go out on Tuesdays.' } });
    expect(turn.first).toContain('<memhub-boot>');
    expect(turn.last).toContain('"status":"created"');
    await expectTwoCalls(user, '/v1/responses');

    // A task's Codex has the key though no shell gave it one.
    user.env = withoutKey;
    await user.json(['runtime', 'allow', '.']);
    expect((await user.json(['task', 'run', 'hello', '--agent', 'codex'])).answer).toBe('done');
  });

  test('Claude Code completes a turn, and shows a refusal', async () => {
    const { user, claude } = await userWithAgents();
    setUpstream(user, MODEL_URL);
    user.env.ANTHROPIC_API_KEY = (await user.json(['gateway', 'key'])).api_key;
    user.env.ANTHROPIC_BASE_URL = (await user.json(['hub', 'status'])).url;
    expect((await claude('run it', STEP)).last).toContain('through-42');
    await expectTwoCalls(user, '/v1/messages');

    await user.json(['config', 'unset', 'upstream_url']);
    expect((await user.exec(['claude', '-p', 'again'])).stdout).toContain(
      "memhub's LLM gateway: This hub has no upstream",
    );
  });
});
