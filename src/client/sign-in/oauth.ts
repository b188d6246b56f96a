// Calls to the hub's OAuth routes, which take forms and have errors of their own.
import { hostname } from 'node:os';
import * as z from 'zod';
import { errnoOf, MemhubError, messageOf } from '../../protocol/errors.ts';
import { OAUTH } from '../../protocol/sign-in.ts';
import { VERSION } from '../../protocol/version.ts';
import { parseJson } from '../../system/json.ts';
import { send } from '../../system/transport.ts';

export interface OAuthHub {
  url: string;
  timeoutMs: number;
}

const AGAIN = 'Nothing was saved. Run the command again.';

const Refusal = z.object({ error: z.string() });
export type Refusal = z.infer<typeof Refusal>;
const HubFailure = z.object({ error: z.object({ message: z.string(), hint: z.string().optional() }) });
export const Token = z.object({ access_token: z.string().regex(/^[!-~]+$/) });

/** The key's name, shown on the approval page and in the user's list of keys. */
export function keyName(): string {
  return `memhub on ${hostname().slice(0, 100)}`;
}

export async function postForm<Reply>(
  { url, timeoutMs }: OAuthHub,
  path: string,
  fields: Record<string, string>,
  expected: z.ZodType<Reply>,
): Promise<Reply | Refusal> {
  const signal = AbortSignal.timeout(Math.ceil(timeoutMs));
  const { status, bytes } = await send(new URL(url + path), {
    method: 'POST',
    headers: { 'user-agent': `memhub/${VERSION}`, 'content-type': 'application/x-www-form-urlencoded' },
    body: String(new URLSearchParams({ client_id: OAUTH.clientId, ...fields })),
    signal,
  }).catch((cause) => {
    throw unreachable(url, signal.aborted ? 'no answer in time' : messageOf(cause) || errnoOf(cause));
  });
  if (status >= 500) throw unreachable(url, `HTTP ${status}`);
  const body = parseJson(bytes.toString());
  const reply = status === 200 ? expected.safeParse(body).data : Refusal.safeParse(body).data;
  if (reply) return reply;

  const failure = HubFailure.safeParse(body).data?.error;
  if (status === 429) throw new MemhubError('rate_limited', 'There were too many attempts.', failure?.hint ?? AGAIN);
  if (failure) throw new MemhubError('auth_failed', `HTTP ${status}: ${failure.message}`, failure.hint);
  throw new MemhubError(
    'bad_reply',
    `HTTP ${status}: The reply from ${url}${path} is not what a memhub hub sends.`,
    'Check that any proxy in front of the hub passes /oauth/, or use `memhub login --with-api-key`.',
  );
}

export function failureOf({ error }: Refusal): MemhubError {
  const known = new Map([
    ['access_denied', 'The sign-in was refused in the browser.'],
    ['expired_token', 'The sign-in was not approved in time.'],
  ]);
  return new MemhubError(
    'auth_failed',
    known.get(error) ?? `The hub refused the sign-in: ${error.slice(0, 100)}.`,
    AGAIN,
  );
}

function unreachable(url: string, cause: string | undefined): MemhubError {
  return new MemhubError('server_unreachable', `Cannot reach ${url}: ${cause}`, AGAIN);
}
