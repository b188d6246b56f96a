// How the time of upkeep, and of a prompt's hook, grows with the store.
import { setTimeout as sleep } from 'node:timers/promises';
import { inTurns, median, ms, quantile, report, seconds, timed, times } from '../measure.mjs';
import { promptsAbout, queriesAbout } from './memories.mjs';
import { emptyNode, importing, installedUser, REALLY_EMBEDDED, residentMb, settle } from './user.mjs';

const SMALL = 10_000;
const AT_ONCE = 100_000;
const UPKEEP_ROUNDS = 3;
const HOOK_ROUNDS = 150;

/** With its vectors, and one backup, so that no background work is left. */
async function userWith(memories) {
  const user = await installedUser();
  for (let start = 0; start < memories.length; start += AT_ONCE)
    await importing(user, memories.slice(start, start + AT_ONCE));
  await settle(user);
  await user.json(['store', 'backup']);
  // A search waits until all vectors are in memory.
  for (let search = 0; search < 1 + memories.length / AT_ONCE; search++) await user.json(['search', 'port']);
  await sleep(30_000);
  return user;
}

async function compare(memories, bench) {
  const users = [];
  try {
    for (const some of [memories.slice(0, SMALL), memories]) users.push(await userWith(some));
    await bench(...users);
  } finally {
    for (const user of users) await user.close();
  }
}

export function benchUpkeep(memories) {
  const jobs = {
    'store hygiene': (user) => timed(() => user.json(['store', 'hygiene'])),
    stats: (user) => timed(() => user.json(['stats'])),
    async purge(user, round) {
      const { uri } = await user.json(['memorize', `The phrase is xyzzy${round}`]);
      return timed(() => user.json(['forget', uri, '--purge', '--yes']));
    },
  };
  return compare(memories, async (...users) => {
    for (const [name, job] of Object.entries(jobs)) {
      const took = users.map(() => []);
      for (let round = 0; round < UPKEEP_ROUNDS; round++)
        for (const [index, user] of users.entries()) took[index].push(await job(user, round));
      const [small, large] = took.map(median);
      report(name, `${seconds(small)} and ${seconds(large)}`, times(large, small, 'the smaller'));
    }
  });
}

export function benchMillion(memories) {
  return compare(memories, async (smallUser, largeUser) => {
    const recalled = { small: 0, large: 0 };
    // Half of them have no word that belongs to one memory alone.
    const prompts = [promptsAbout, queriesAbout].map((make) => make(memories.slice(0, REALLY_EMBEDDED), HOOK_ROUNDS));
    const hooksOf = (size, user) => async (round) =>
      (await user.recalled(prompts[round % 2][round])) && recalled[size]++;
    const { node, ...hooks } = await inTurns(HOOK_ROUNDS, {
      small: hooksOf('small', smallUser),
      large: hooksOf('large', largeUser),
      node: () => emptyNode(smallUser),
    });
    for (const [size, user, count] of [
      ['small', smallUser, SMALL],
      ['large', largeUser, memories.length],
    ])
      report(
        `a prompt hook at ${count.toLocaleString('en')}`,
        ms(median(hooks[size])),
        times(median(hooks[size]), median(hooks.small), 'the smaller'),
        times(median(hooks[size]), median(node), 'Node'),
        `p95 ${ms(quantile(hooks[size], 0.95))}`,
        `${recalled[size]} of ${HOOK_ROUNDS} recalled`,
        `hub ${(await residentMb(user, (await user.json(['hub', 'status'])).pid)).toFixed(0)} MB`,
      );
  });
}
