// Getting a key with a code that the person types on any device (RFC 8628).
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { describeError } from '../../protocol/errors.ts';
import { OAUTH } from '../../protocol/sign-in.ts';
import { failureOf, keyName, type OAuthHub, postForm, type Refusal, Token } from './oauth.ts';

/** RFC 8628's default polling interval, which is also what `slow_down` adds to it. */
const STEP_SECONDS = 5;

const DeviceCodes = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri: z.string(),
  verification_uri_complete: z.string().optional(),
  expires_in: z.number().positive(),
  interval: z.number().positive().max(3600).default(STEP_SECONDS),
});
export type DeviceCodes = z.infer<typeof DeviceCodes>;

export async function keyByDevice(hub: OAuthHub, show: (codes: DeviceCodes) => void): Promise<string> {
  const codes = await postForm(hub, OAUTH.device, { key_name: keyName() }, DeviceCodes);
  if ('error' in codes) throw failureOf(codes);
  show(codes);

  const deadline = Date.now() + codes.expires_in * 1000;
  const form = { grant_type: OAUTH.deviceGrant, device_code: codes.device_code };
  for (let seconds = codes.interval; ;) {
    await sleep(seconds * 1000);
    const isLast = Date.now() >= deadline;
    const reply = await postForm(hub, OAUTH.token, form, Token).catch((error): Refusal => {
      // The device code stays valid after a lost connection or a restart of the hub, so keep polling.
      if (isLast || !['server_unreachable', 'rate_limited'].includes(describeError(error).code)) throw error;
      return { error: 'slow_down' };
    });
    if ('access_token' in reply) return reply.access_token;
    if (reply.error === 'slow_down') seconds += STEP_SECONDS;
    else if (reply.error !== 'authorization_pending') throw failureOf(reply);
    if (isLast) throw failureOf({ error: 'expired_token' });
  }
}
