// The memory that the hub and the Runtime hold, and the CPU time that they use when idle. That needs Linux.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { report } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { importing, installedUser, REALLY_EMBEDDED, residentMb, settle } from './user.mjs';

const CALLS = 5000;
const READINGS = 2;
const IDLE_MS = 10 * 60_000;
const WATCHED_MS = 60_000;

/** What the launcher's curl sends. Starting that many would take minutes more. */
function callHook(user, payload) {
  const options = { socketPath: user.path('.memhub/run/hook.sock'), method: 'POST', path: '/hook/claude' };
  return new Promise((resolve, reject) =>
    request(options, (reply) => resolve(text(reply)))
      .on('error', reject)
      .end(`${user.cwd}\0\0${JSON.stringify({ cwd: user.cwd, ...payload })}`),
  );
}

function cpuMsOf(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(ticks[11]) + Number(ticks[12])) * 10;
}

export async function benchResident(memories) {
  const user = await installedUser();
  try {
    await importing(user, memories);
    await settle(user);
    const pids = [(await user.json(['hub', 'status'])).pid, (await user.json(['runtime', 'status'])).pid];
    async function read(moment) {
      const sizes = [];
      for (const pid of pids) sizes.push(await residentMb(user, pid));
      report(
        moment,
        `${(sizes[0] + sizes[1]).toFixed(0)} MB`,
        `hub ${sizes[0].toFixed(0)}`,
        `Runtime ${sizes[1].toFixed(0)}`,
      );
    }
    const prompts = promptsAbout(memories.slice(0, REALLY_EMBEDDED), CALLS);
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
    await read('after ten idle minutes');
    const before = pids.map(cpuMsOf);
    await sleep(WATCHED_MS);
    const [hub, runtime] = pids.map((pid, index) => cpuMsOf(pid) - before[index]);
    report('CPU time in the next minute', `hub ${hub} ms`, `Runtime ${runtime} ms`);
  } finally {
    await user.close();
  }
}
