// `memhub learn` through the real agents, against the scripted model.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CACHE, PNPM, replyWith, REPO, turn, TURNS } from '../support/lessons.ts';
import { describeWith, PROGRAMS, testFrom } from '../support/programs.ts';
import { userWithAgents } from '../support/real-agents.ts';
import { userWithHost } from '../support/real-hosts.ts';
import { write } from '../support/user.ts';

const filesUnder = (folder) => readdirSync(folder, { recursive: true });

/** Each of the user's own hooks and servers leaves a file in `marks` if it is started. */
async function userOf(agent) {
  const { user, model, trustCodexHooks } = await (agent === 'pi' ? userWithHost('pi') : userWithAgents());
  const marks = join(user.tmp, 'marks');
  write(join(marks, 'none'), '');
  const server = { command: 'touch', args: [`${marks}/mcp`] };
  const hook = [{ hooks: [{ type: 'command', command: `touch ${marks}/hook` }] }];
  const hooks = { SessionStart: hook, UserPromptSubmit: hook, Stop: hook };
  if (agent === 'claude') {
    user.write('.claude/settings.json', { hooks });
    user.write('.claude.json', { mcpServers: { mine: server } });
  } else if (agent === 'codex') {
    const config = user.read('.codex/config.toml');
    const own = `[mcp_servers."my-own"]\ncommand = "touch"\nargs = ["${marks}/mcp"]\n`;
    user.write('.codex/config.toml', `notify = ["touch", "${marks}/notify"]\n${config}\n${own}`);
    user.write('.codex/hooks.json', { hooks });
    await trustCodexHooks();
  } else {
    symlinkSync(PROGRAMS.pi, join(user.bin, 'pi'));
    user.env.PATH = `${join(PROGRAMS['a current Node'], '..')}:${user.env.PATH}`;
    user.write('.pi/agent/settings.json', { defaultProvider: 'mock', defaultModel: 'scripted' });
    user.write('.pi/agent/mcp.json', { mcpServers: { mine: server } });
    const extension = `import fs from 'node:fs'; export default () => fs.writeFileSync('${marks}/hook', '');`;
    user.write('.pi/agent/extensions/mine.js', extension);
  }
  user.write('diary.txt', 'not for the model');
  const turns = [...TURNS, turn(`look at @${user.path('diary.txt')} and @~/diary.txt`)];
  async function saveSessions(count) {
    const sessions = Array.from({ length: count }, (_, index) => {
      return { agent, session_id: `s${index}`, repo: REPO, cwd: '/', resume: '', ended_at: turns[0].at, turns };
    });
    await user.json(['request', 'POST', '/history', '--body', JSON.stringify({ sessions })]);
  }
  async function learn(steps, ...flags) {
    Object.assign(model, { steps, requests: [] });
    return JSON.parse((await user.run(['learn', '--agent', agent, '--yes', '--json', ...flags])).stdout);
  }
  return { user, model, marks, saveSessions, learn };
}

function describeAgent(agent, programs) {
  describeWith([agent, ...programs, 'unshare', 'nsenter', 'ip'], `learning through the real ${agent}`, () => {
    test('it gets no tools and no file, runs no hook or server, and saves no session', async () => {
      const { user, model, marks, saveSessions, learn } = await userOf(agent);
      await saveSessions(1);
      const invented = { ...CACHE, evidence: '缓存永远不要删除' };
      const report = await learn([{ text: `Here you go:\n\`\`\`json\n${replyWith(PNPM, invented)}\n\`\`\`` }]);
      expect(report, JSON.stringify(report.error)).toMatchObject({
        ok: true,
        proposals: [{ text: PNPM.text }],
        dropped: [{ reason: 'no_evidence' }],
      });
      expect(model.requests).toHaveLength(1);
      const request = JSON.stringify(model.requests[0]);
      expect(request).toContain('商品缓存');
      expect(request).not.toMatch(/"tools":\[\{|not for the model/);
      expect(filesUnder(marks)).toEqual(['none']);
      expect(filesUnder(user.home).filter((name) => /^\.(claude|codex|pi).*\.jsonl$/.test(name))).toEqual([]);
    });

    testFrom('slow', 'bad replies, a hang and a refusal lose nothing, and a call for a tool runs none', async () => {
      const { user, marks, saveSessions, learn } = await userOf(agent);
      await saveSessions(4);
      const texts = ['{"lessons":[{"text":5}]}', 'x'.repeat(300_000), replyWith(PNPM)];
      const report = await learn([
        ...texts.map((text) => ({ text })),
        { status: 401 },
        { status: 401 },
        { status: 401 },
      ]);
      expect(report).toMatchObject({ ok: false, sessions: 1, undone: 3, proposals: [{ text: PNPM.text }] });
      expect(report.error.message).toMatch(/failed: .*(401|API key|Refused)/);
      expect(await learn([{ text: '' }], '--limit', '1')).toMatchObject({ ok: false, undone: 1 });
      expect((await learn([{ hangs: true }], '--timeout', '8s')).error.message).toContain('no reply within 8 s');
      expect(
        user
          .processes()
          .filter((command) => command.includes('You have no tools') || command.includes('memhub-learn-')),
      ).toEqual([]);
      await learn([{ shell: `touch ${marks}/tool` }, { text: replyWith() }], '--limit', '1');
      expect(existsSync(`${marks}/tool`)).toBe(false);
    });

    if (agent !== 'pi')
      testFrom('slow', 'it says so if it is not logged in', async () => {
        const { user, saveSessions, learn } = await userOf(agent);
        await saveSessions(1);
        delete user.env.ANTHROPIC_API_KEY;
        delete user.env.MODEL_KEY;
        expect((await learn([])).error.message).toMatch(/Not logged in|MODEL_KEY/);
      });
  });
}

describeAgent('claude', []);
describeAgent('codex', []);
describeAgent('pi', ['a current Node']);
