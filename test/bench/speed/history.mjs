// The first import of past sessions: its speed, memory and size, and what hooks feel of it. Memory and CPU need Linux.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { User } from '../../support/scratch-user.mjs';
import { median, ms, quantile, report, seconds, timed } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { generatedTranscripts, realTranscripts } from './transcripts.mjs';

const BETWEEN_HOOKS_MS = 200;
const IDLE_HOOKS = 30;
const SYNC = ['connector', 'sync', 'sessions'];

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
const bytesIn = (folder) => readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

/** Its peak memory and its CPU time so far. Undefined once it has ended. */
function usageOf(pid) {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] * 1024;
    return { peak, cpuMs: (Number(ticks[11]) + Number(ticks[12])) * 10 };
  } catch {
    return undefined;
  }
}

export async function benchHistory(memories, { transcripts: folder, mb = 1000 }) {
  const user = new User();
  try {
    await user.json(['setup', '--yes', '--agent', 'claude', '--no-startup', '--skip-connectors']);
    user.command = [user.launcher];
    user.cwd = await user.repo('shop');
    let [bytes, sessions] = [0, 0];
    for (const text of folder ? realTranscripts(folder, user.cwd) : generatedTranscripts(memories, user.cwd)) {
      bytes += statSync(user.write(`.claude/projects/shop/session-${sessions++}.jsonl`, text)).size;
      if (bytes >= mb * 1e6) break;
    }
    report('transcripts', megabytes(bytes), `${sessions} sessions`);

    const prompts = promptsAbout(memories, 1000);
    let asked = 0;
    const hook = () => timed(() => user.prompt(prompts[asked++ % prompts.length]));
    const reportHooks = (name, times) =>
      report(name, `median ${ms(median(times))}`, `slowest ${ms(quantile(times, 1))}`, `${times.length} hooks`);
    async function idleHooks(name) {
      const times = [];
      while (times.length < IDLE_HOOKS) times.push(await hook());
      reportHooks(name, times);
    }
    await idleHooks('a prompt hook before');

    const { pid } = await user.json(['hub', 'status']);
    const [hubBefore, during] = [usageOf(pid), []];
    const child = user.begin(['--json', ...SYNC]);
    let [took, reader] = [];
    const done = timed(() => child.done).then((time) => (took = time));
    const watch = setInterval(() => (reader = usageOf(child.pid) ?? reader), 50);
    while ((await Promise.race([done, sleep(BETWEEN_HOOKS_MS)])) === undefined) during.push(await hook());
    clearInterval(watch);
    const result = JSON.parse(child.output.stdout);
    if (!result.ok) throw new Error(result.error.message);
    report('import', seconds(took), `${(bytes / 1000 / took).toFixed(0)} MB/s`, `${result.created} created`);
    if (existsSync('/proc/self/stat')) {
      const hub = usageOf(pid);
      report('CPU time', `reader ${seconds(reader.cpuMs)}`, `hub ${seconds(hub.cpuMs - hubBefore.cpuMs)}`);
      report(
        'peak memory',
        megabytes(reader.peak + hub.peak),
        `reader ${megabytes(reader.peak)}`,
        `hub ${megabytes(hub.peak)}`,
      );
    }
    reportHooks('a prompt hook during it', during);
    await idleHooks('a prompt hook after');
    report('a sync with nothing new', ms(await timed(() => user.json(SYNC))));
    report('memhub history QUERY', ms(await timed(() => user.json(['history', prompts[0]]))));
    await user.json(['hub', 'stop']);
    const stored = bytesIn(user.store);
    report('store, by words alone', megabytes(stored), `${((100 * stored) / bytes).toFixed(1)}% of the source`);
  } finally {
    await user.close();
  }
}
