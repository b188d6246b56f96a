// Sessions that all start at once, while neither the hub nor the Runtime runs.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { report, seconds, timed } from '../measure.mjs';
import { importing, installedUser } from './user.mjs';

const SESSIONS = 20;
const REBOOTS = 3;

const hasBoot = (output) => output?.hookSpecificOutput?.additionalContext?.includes('Answer in British English');

/** Its prompt follows at once, as that of a restored or scripted session does. */
async function startSession(user) {
  const session_id = randomUUID();
  const atStart = hasBoot(await user.hook({ session_id, hook_event_name: 'SessionStart', source: 'startup' }));
  const atPrompt = hasBoot(
    await user.hook({ session_id, hook_event_name: 'UserPromptSubmit', prompt: 'Where were we?' }),
  );
  return { atStart, atPrompt };
}

export async function benchReboot(memories) {
  const user = await installedUser();
  try {
    await user.json(['memorize', 'Answer in British English.', '--uri', 'preferences://user']);
    await importing(user, memories);
    for (let reboot = 0; reboot < REBOOTS; reboot++) {
      user.signal('SIGKILL');
      await sleep(1000);
      let sessions;
      const took = await timed(async () => {
        sessions = await Promise.all(Array.from({ length: SESSIONS }, () => startSession(user)));
      });
      report(
        `${SESSIONS} sessions`,
        `${sessions.filter(({ atStart }) => atStart).length} got boot at their start`,
        `${sessions.filter(({ atStart, atPrompt }) => atStart || atPrompt).length} by their first prompt`,
        seconds(took),
      );
      await sleep(5000);
    }
  } finally {
    await user.close();
  }
}
