// A prompt's hook with the local model: while memories are being embedded, and with many vectors stored.
import { setTimeout as sleep } from 'node:timers/promises';
import { inTurns, median, ms, quantile, report, times } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { emptyNode, importing, installedUser, residentMb, settle, whileStopped } from './user.mjs';

const ROUNDS = 60;
const WHILE_EMBEDDING = 10_000;
const SETTLE_MS = 8000;

async function reportHooks(name, user, memories) {
  // Longer than the others, since the model's time grows with the prompt.
  const prompts = promptsAbout(memories, ROUNDS).map(
    (prompt) => `I am looking at this again today, and need to know what we found last time. ${prompt}`,
  );
  const { hook, node } = await inTurns(ROUNDS, {
    hook: () => user.recalled(prompts.pop()),
    node: () => emptyNode(user),
  });
  const { pid } = await user.json(['hub', 'status']);
  const megabytes = await residentMb(user, pid);
  const { pending, late } = await user.json(['request', 'GET', '/local-model']);
  report(
    name,
    ms(median(hook)),
    times(median(hook), median(node), 'Node'),
    `p90 ${ms(quantile(hook, 0.9))}`,
    `hub ${megabytes.toFixed(0)} MB`,
    `${pending} pending, ${late} late`,
  );
}

export async function benchMeaning(memories) {
  const user = await installedUser();
  async function restartWith(local_model, restart = () => whileStopped(user, () => {})) {
    await user.json(['config', 'set', 'local_model', local_model]);
    await restart();
    await user.hook({ hook_event_name: 'SessionStart' });
    await sleep(SETTLE_MS);
  }
  try {
    await user.json(['config', 'set', 'local_model', 'off']);
    const first = memories.slice(0, WHILE_EMBEDDING);
    await importing(user, first);
    await restartWith('off');
    await reportHooks('10,000, the model off', user, first);
    await restartWith('on');
    await reportHooks('10,000, being embedded', user, first);

    await restartWith('off');
    await importing(user, memories.slice(WHILE_EMBEDDING));
    await restartWith('off');
    await reportHooks('100,000, the model off', user, memories);
    await restartWith('on', () => settle(user));
    await reportHooks('100,000, with vectors', user, memories);
  } finally {
    await user.close();
  }
}
