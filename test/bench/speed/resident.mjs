// The memory that the hub and the Runtime hold.
import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { report } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { importing, installedUser } from './user.mjs';

const CALLS = 50_000;
const READINGS = 5;
const IDLE_MS = 45_000;

/** What the launcher's curl sends. Starting 50,000 of those would take a quarter of an hour more. */
function callHook(user, payload) {
  const options = { socketPath: user.path('.memhub/run/hook.sock'), method: 'POST', path: '/hook/claude' };
  return new Promise((resolve, reject) =>
    request(options, (reply) => resolve(text(reply)))
      .on('error', reject)
      .end(`${user.cwd}\0\0${JSON.stringify({ cwd: user.cwd, ...payload })}`),
  );
}

export async function benchResident(memories) {
  const user = await installedUser();
  try {
    await importing(user, memories);
    const pids = [(await user.json(['hub', 'status'])).pid, (await user.json(['runtime', 'status'])).pid];
    async function read(moment) {
      const sizes = [];
      for (const pid of pids) sizes.push(((await user.exec(['ps', '-o', 'rss=', '-p', pid])).stdout * 1024) / 1e6);
      report(
        moment,
        `${(sizes[0] + sizes[1]).toFixed(0)} MB`,
        `hub ${sizes[0].toFixed(0)}`,
        `Runtime ${sizes[1].toFixed(0)}`,
      );
    }
    await sleep(IDLE_MS);
    await read('idle after the import');

    const prompts = promptsAbout(memories, CALLS);
    let [session_id, recalled] = ['', 0];
    for (let call = 1; call <= CALLS; call++) {
      if (call % 50 === 1) session_id = randomUUID();
      const event =
        call % 2
          ? { hook_event_name: 'UserPromptSubmit', prompt: prompts[call] }
          : { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: `make part-${call}` } };
      if ((await callHook(user, { session_id, ...event })).includes('<recall')) recalled++;
      if (call % (CALLS / READINGS) === 0) await read(`after ${call} hooks, ${recalled} with a recall`);
    }
    await sleep(IDLE_MS);
    await read('idle again');
  } finally {
    await user.close();
  }
}
