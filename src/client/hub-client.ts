import {
  diskFaultOf,
  errnoOf,
  type ErrorCode,
  type ErrorDetail,
  HTTP_STATUS,
  MemhubError,
  messageOf,
} from '../protocol/errors.ts';
import { findRoute } from '../protocol/find-route.ts';
import { PROCESS_ROUTES } from '../protocol/hub-process.ts';
import { LIMITS } from '../protocol/limits.ts';
import { hasBody, IDEMPOTENCY_HEADER, type Route } from '../protocol/route.ts';
import type { RouteInput, RouteName, RouteOutput } from '../protocol/routes.ts';
import { MASK } from '../protocol/secrets/shapes.ts';
import { validate } from '../protocol/validate.ts';
import { VERSION } from '../protocol/version.ts';
import { parseJson } from '../system/json.ts';
import { hubOf } from '../system/store-files.ts';
import { poll, within } from '../system/time.ts';
import { type HttpReply, send } from '../system/transport.ts';
import { isFromSupportedHub, mayNeedApproval, requireApprovals, requireSupportedHub } from './hub-version.ts';
import { ensureLocalHub, findLocalHub, type LocalHub, sandboxErrorFor } from './local-hub.ts';
import { clearOutage } from './outage.ts';
import { hubNameOf, readCredentials, type Target } from './target.ts';

/** For work whose time grows with the store: imports, exports, purges and checks. */
export const SLOW: CallOptions = { timeoutMs: 300_000 };
const HUB_EXIT_MS = 4000;
/** All that hooks call. Every hub answers these correctly, and a hook has no time for a version check. */
const HOOK_ROUTES: RouteName[] = ['dispatch', 'listRules', 'setGitFolder', 'dropGitFolder'];

export interface CallOptions {
  timeoutMs?: number;
  /** Makes a save safe to send again. */
  writeId?: string;
  /** When a hook needs the reply, on the clock of `performance.now()`. */
  deadline?: number;
}

export class HubClient {
  private isSupported = false;

  constructor(
    readonly target: Target,
    private readonly timeoutMs: number,
    /** False for background work, which must not undo `hub stop`. */
    private readonly policy = { startsLocalHub: true },
  ) {}

  withTarget(target: Target): HubClient {
    return new HubClient(target, this.timeoutMs, this.policy);
  }

  async call<Name extends RouteName>(
    name: Name,
    input: RouteInput<Name>,
    options?: CallOptions,
  ): Promise<RouteOutput<Name>> {
    const route = await findRoute(name);
    const fields = validate(route.input, input);
    if (mayNeedApproval(fields))
      requireApprovals(await this.call('health', {}, { timeoutMs: options?.timeoutMs }), hubNameOf(this.target));
    const path = route.path.replace(/:(\w+)/g, (_, field: string) => {
      const value = String(fields[field]);
      delete fields[field];
      return encodeURIComponent(value.toWellFormed());
    });
    const sendIt = (): Promise<HttpReply> =>
      hasBody(route)
        ? this.exchange(route.method, path, fields, options)
        : this.exchange(route.method, path + queryOf(fields), undefined, options);
    const reply = this.decode(await this.withVersionCheck(name, route, sendIt, options));
    if (!route.output.safeParse(reply).success) throw this.notAHub('The reply');
    clearOutage(this.target);
    return reply as RouteOutput<Name>;
  }

  /** Calls any path, and checks neither the schemas nor the hub's version. */
  async request(method: string, path: string, input?: unknown, options?: CallOptions): Promise<unknown> {
    return this.decode(await this.exchange(method, path, input, options));
  }

  /** A write is checked before it is sent. A read is checked by its own reply, which usually saves a request. */
  private async withVersionCheck(
    name: RouteName,
    { method }: Route,
    sendIt: () => Promise<HttpReply>,
    options: CallOptions | undefined,
  ): Promise<HttpReply> {
    if (this.isSupported || HOOK_ROUTES.includes(name)) return sendIt();
    if (method !== 'GET' && name !== 'search') return this.checkVersion(options).then(sendIt);
    const reply = await sendIt();
    if (isFromSupportedHub(reply)) this.isSupported = true;
    // An old hub also answers 400 or 404 to what it does not know. Other failures have other causes.
    else if ([200, 400, 404].includes(reply.status))
      await this.checkVersion(options, name === 'health' ? reply : undefined);
    return reply;
  }

  private async checkVersion(options: CallOptions | undefined, health?: HttpReply): Promise<void> {
    health ??= await this.exchange('GET', PROCESS_ROUTES.health.path, undefined, { timeoutMs: options?.timeoutMs });
    // A passing failure leaves the version unknown, so the call fails too.
    if (health.status >= 500 || health.status === 429) this.decode(health);
    requireSupportedHub(health, hubNameOf(this.target));
    this.isSupported = true;
  }

  private async exchange(method: string, path: string, input: unknown, options: CallOptions = {}): Promise<HttpReply> {
    const body = input === undefined ? undefined : JSON.stringify(input);
    if (body && Buffer.byteLength(body) > LIMITS.requestBytes)
      throw new MemhubError('too_large', 'The request is over the limit of 10 MB.', 'Split it.');
    const sandboxed = sandboxErrorFor();
    if (sandboxed) throw sandboxed;
    return this.deliver(method, path, body, options).catch((error) => {
      throw (
        sandboxErrorFor(error) ??
        (error instanceof MemhubError && error.code !== 'too_large' ? error : this.unreachable(error))
      );
    });
  }

  /** The reply's JSON value. Throws if it is a failure. */
  private decode({ status, bytes }: HttpReply): unknown {
    const reply = parseJson(bytes.toString());
    if (status >= 200 && status < 300 && reply !== undefined) return reply;
    throw this.failureOf(status, (reply as { error?: Partial<ErrorDetail> } | undefined)?.error);
  }

  private async deliver(
    method: string,
    path: string,
    body: string | undefined,
    options: CallOptions,
  ): Promise<HttpReply> {
    const { timeoutMs = this.timeoutMs, writeId } = options;
    const sendTo = async (url: string, key: string | undefined): Promise<HttpReply> => {
      const headers = {
        'user-agent': `memhub/${VERSION}`,
        ...(key && { authorization: `Bearer ${key}` }),
        ...(body && { 'content-type': 'application/json' }),
        ...(writeId && { [IDEMPOTENCY_HEADER]: writeId }),
      };
      const abort = new AbortController();
      const reply = await within(timeoutMs, send(new URL(url + path), { method, headers, body, signal: abort.signal }));
      if (reply) return reply;
      abort.abort();
      throw new Error(`no answer within ${(timeoutMs / 1000).toFixed(1)} s`);
    };

    const { target } = this;
    if (target.kind === 'remote') return sendTo(target.url, target.key?.value);
    const sendToLocal = async ({ url, key: ownerKey }: LocalHub): Promise<HttpReply> => {
      const reply = await sendTo(url, target.key?.value ?? ownerKey);
      // A variable that is left over from another hub must not lock the user out of their own.
      return reply.status === 401 && target.key?.source === 'env' ? sendTo(url, ownerKey) : reply;
    };
    const hub = await this.localHub(target.store, path);
    try {
      return await sendToLocal(hub);
    } catch (error) {
      // The hub may have been shutting down. If the request is safe to repeat, send it to the next hub.
      const wasReset =
        ['ECONNRESET', 'EPIPE'].includes(errnoOf(error) ?? '') && (method === 'GET' || writeId !== undefined);
      if (!wasReset && errnoOf(error) !== 'ECONNREFUSED') throw error;
      if (!wasReset) await poll(async () => !(await hubOf(target.store).isAlive(hub)), HUB_EXIT_MS);
      return sendToLocal(await this.localHub(target.store, path));
    }
  }

  private async localHub(store: string, path: string): Promise<LocalHub> {
    const patience = { waits: !path.startsWith('/api/agent-hooks/') };
    const hub = await (this.policy.startsLocalHub ? ensureLocalHub(store, patience) : findLocalHub(store));
    if (!hub) throw new Error('it is stopped');
    return hub;
  }

  private get name(): string {
    return this.target.kind === 'local' ? 'the local hub' : this.target.url;
  }

  private unreachable(cause: unknown): MemhubError {
    const hint =
      this.target.kind === 'local'
        ? (diskFaultOf(cause)?.hint ?? 'Run `memhub doctor`.')
        : this.target.url === readCredentials().team_url
          ? 'Check the network and any proxy. Recall and saving work meanwhile, and catch up by themselves.'
          : 'Check the address, the network and any proxy; `memhub setup --local` returns to the local hub.';
    return new MemhubError(
      'server_unreachable',
      `Cannot reach ${this.name}: ${messageOf(cause) || errnoOf(cause)}`,
      hint,
    );
  }

  private notAHub(subject: string): MemhubError {
    return new MemhubError(
      'bad_reply',
      `${subject} from ${this.name} is not what a memhub hub sends.`,
      'Check the address and any proxy in between.',
    );
  }

  private failureOf(status: number, detail: Partial<ErrorDetail> | undefined): MemhubError {
    const withoutKey = (text: string): string =>
      this.target.key ? text.replaceAll(this.target.key.value, MASK) : text;
    const keyHint =
      this.target.kind === 'local'
        ? 'The local hub needs no key: leave out --api-key.'
        : 'Run `memhub login` to sign in, or `memhub setup --local` for the local hub.';
    const codeOfStatus = Object.entries(HTTP_STATUS).find(([, known]) => known === status)?.[0] as
      | ErrorCode
      | undefined;
    if (typeof detail?.message === 'string' && typeof detail.code === 'string') {
      const hint = status === 401 ? keyHint : typeof detail.hint === 'string' ? withoutKey(detail.hint) : undefined;
      const isOwnCode = HTTP_STATUS[detail.code as keyof typeof HTTP_STATUS] === status;
      return new MemhubError(
        isOwnCode ? detail.code : (codeOfStatus ?? detail.code),
        `HTTP ${status}: ${withoutKey(detail.message)}`,
        hint,
      );
    }
    if (status === 401) return new MemhubError('auth_failed', `HTTP 401: ${this.name} refused the key.`, keyHint);
    return this.notAHub(`HTTP ${status}: The reply`);
  }
}

/** True if the hub rejected the request itself, so that a retry cannot help. */
export function isPermanentFailure(error: unknown): boolean {
  return error instanceof MemhubError && ['invalid_input', 'forbidden', 'not_found', 'too_large'].includes(error.code);
}

function queryOf(fields: Record<string, unknown>): string {
  const pairs = Object.entries(fields).flatMap(([name, value]) =>
    [value ?? []].flat().map((item): [string, string] => [name, String(item)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}
