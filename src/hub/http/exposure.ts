// Under which host names, and to which web pages, the hub answers.
import type { HttpBindings } from '@hono/node-server';
import type { Context as Http, HonoRequest } from 'hono';
import { MemhubError } from '../../protocol/errors.ts';
import { normaliseSite } from '../../protocol/release.ts';
import { isLoopback } from '../../system/transport.ts';
import type { RequestInfo } from './handler.ts';

export interface Exposure {
  /** `local`: started on demand, for this machine alone. `loopback`: perhaps behind a proxy. */
  reach: 'local' | 'loopback' | 'network';
  publicUrl?: string;
}

/** For every request. */
export function checkOrigin(request: HonoRequest, exposure: Exposure): void {
  if (isFromOtherOrigin(request, exposure))
    throw new MemhubError('forbidden', 'A page on another origin cannot use this hub.');
  // memhub's own client may come through a tunnel, under any name.
  if (exposure.reach === 'local' && !request.header('user-agent')?.startsWith('memhub/')) checkHost(request, exposure);
}

/** For routes that need no key. It stops DNS rebinding: a page whose name points at this machine still sends that name. */
export function checkHost(request: HonoRequest, { reach, publicUrl }: Exposure): void {
  const named = URL.parse(`http://${request.header('host')}`);
  if (reach === 'network' || (named && (isLoopback(named) || named.hostname === URL.parse(publicUrl ?? '')?.hostname)))
    return;
  const hint = 'Use 127.0.0.1. Behind a proxy, set public_url on the hub, and restart it.';
  throw new MemhubError('forbidden', 'This hub does not answer to that host name.', hint);
}

export function addressesOf({ req, env }: Http, { reach, publicUrl }: Exposure): RequestInfo {
  return {
    hasPublicUrl: publicUrl !== undefined,
    isLocal: reach === 'local',
    baseUrl: () => normaliseSite(publicUrl ?? addressUsedBy(req)),
    clientAddress() {
      // The last entry is what the hub's own proxy saw. With no proxy, the client could have written anything.
      const isProxied = publicUrl !== undefined || reach === 'loopback';
      const last = req.header('x-forwarded-for')?.split(',').at(-1)?.trim().slice(0, 50);
      // A request from within the process has no socket.
      return (isProxied && last) || ((env as HttpBindings | undefined)?.incoming.socket.remoteAddress ?? '');
    },
  };
}

function isFromOtherOrigin(request: HonoRequest, { publicUrl = '' }: Exposure): boolean {
  const origin = request.header('origin') ?? '';
  // An extension or an app has a scheme of its own, and is not a web page.
  if (!origin.startsWith('http')) return origin === 'null';
  const page = URL.parse(origin);
  // A page cannot set the forwarded host on a request to another origin: that needs a preflight, which is refused.
  const ownHosts = [request.header('host'), forwarded(request, 'host'), URL.parse(publicUrl)?.host];
  return !page || !ownHosts.some((own) => own && URL.parse(`${page.protocol}//${own}`)?.host === page.host);
}

function addressUsedBy(request: HonoRequest): string {
  const host = forwarded(request, 'host') || (request.header('host') ?? '');
  if (!/^[\w.:[\]-]+$/.test(host)) throw new MemhubError('invalid_input', "The request's host is not a host's name.");
  return `${forwarded(request, 'proto')?.toLowerCase() === 'https' ? 'https' : 'http'}://${host}`;
}

/** Each proxy on the way appends its own value. */
function forwarded(request: HonoRequest, name: string): string | undefined {
  return request.header(`x-forwarded-${name}`)?.split(',')[0]?.trim();
}
