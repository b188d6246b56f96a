// What a repository's memory files add to a hook: on a clone's first prompt, and while they stay as they are.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { write } from '../../support/scratch-user.mjs';
import { inTurns, median, ms, report, timed } from '../measure.mjs';
import { promptsAbout } from './memories.mjs';
import { importing, installedUser } from './user.mjs';

const ROUNDS = 100;
const COUNTS = [0, 200, 1000];
const NOTE = 'Refund webhooks need an idempotency key; the provider retries for 3 days.';

export async function benchGit(memories) {
  const [own, shared] = [memories.slice(1000), memories.slice(0, 1000)];
  const user = await installedUser();
  try {
    await importing(user, own);
    await user.json(['backfill']);
    const [works, prompts] = [{}, promptsAbout([...own.slice(0, 200), ...shared.slice(0, 200)], ROUNDS)];
    for (const prompt of prompts.slice(0, 10)) await user.recalled(prompt);
    for (const count of COUNTS) {
      const cwd = await user.repo(`with-${count}`, `git@example.com:acme/with-${count}.git`);
      const texts = shared.slice(0, count).map(({ text }, index) => (index === count - 1 ? NOTE : text));
      for (const [index, text] of texts.entries())
        write(join(cwd, `.memhub/memories/${1000 + index}.md`), `---\ntags: [ops]\n---\n\n${text}\n`);
      let block;
      const first = await timed(
        async () => (block = await user.recalled('add a handler for refund webhooks', { cwd })),
      );
      if (count > 0)
        report(`the first prompt, ${count} files`, ms(first), block?.includes(NOTE) ? 'recalled' : 'MISSED');
      await user.json(['list'], { cwd });
      works[`prompt hook, ${count} files`] = (round) => user.recalled(prompts[round], { cwd });
      works[`hook before a command, ${count} files`] = () => user.shell('make check', { cwd });
    }
    await user.json(['backfill']);
    // Until then, a file that was just written is read again.
    await sleep(2000);
    for (const [name, each] of Object.entries(await inTurns(ROUNDS, works))) report(name, ms(median(each)));
  } finally {
    await user.close();
  }
}
