import { expect, test } from 'vitest';
import { describeWith, PROGRAMS } from '../support/programs.ts';
import { describeRealHost, userWithHost } from '../support/real-hosts.ts';
import { eventually } from '../support/user.ts';

const timeout = 600_000;

for (const id of ['openclaw', 'dsh']) describeRealHost(id, timeout);

describeWith(['openclaw', 'a current Node', 'unshare', 'ip'], "OpenClaw's gateway", () => {
  test('recalls in a direct chat, and not in a group', { timeout }, async () => {
    const { user, turn } = await userWithHost('openclaw');
    await user.json(['install']);
    await user.json(['memorize', '--scope', 'global', 'Refund webhooks need an idempotency key.']);
    const openclaw = [PROGRAMS['a current Node'], PROGRAMS.openclaw];
    const gateway = user.start([...openclaw, 'gateway', 'run']);
    await eventually(() => expect(gateway.output.stdout).toContain('] ready'), timeout / 2);

    const ask = async (key) =>
      (await turn([...openclaw, 'agent', '--session-key', key, '-m', 'add a handler for refund webhooks'], [])).first;
    expect(await ask('agent:main:main')).toContain('| Refund webhooks need an idempotency key.');
    expect(await ask('agent:main:telegram:group:42')).not.toContain('idempotency key');
    gateway.kill();
    await gateway.done;
  });
});
