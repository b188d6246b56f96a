// Calls the hub. The HTML embeds each route's method and path, so the browser needs no schemas.
import type { Route } from '../src/protocol/route.ts';
import type { RouteInput, RouteName, RouteOutput } from '../src/protocol/routes.ts';
import { inChinese } from './hub-errors.ts';
import { LOCALE, t } from './language.ts';

const TOKEN = 'memhub.session';
const ROUTES: Record<RouteName, Pick<Route, 'method' | 'path'>> = JSON.parse(
  document.getElementById('routes')!.textContent,
);

/** Includes any path prefix that a reverse proxy adds. */
export const HUB_URL = location.origin + location.pathname.replace(/(\/console)?\/?$/, '');

/** Fired on the window when the session may have begun, changed or ended. */
export const SESSION_EVENT = 'session';

const translated = (text: string): string => (LOCALE === 'zh-CN' ? inChinese(text) : text);

export class HubError extends Error {
  code: string;
  hint?: string;

  constructor({ code, message, hint }: { code: string; message: string; hint?: string }) {
    super(translated(message));
    this.code = code;
    this.hint = hint && translated(hint);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof HubError && error.code === code;
}

export function hasToken(): boolean {
  return localStorage.getItem(TOKEN) !== null;
}

/** Not a cookie: cookies ignore the port, so every other server on localhost would receive the token. */
export function keepToken(token: string | undefined): void {
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
  dispatchEvent(new Event(SESSION_EVENT));
}

export async function call<Name extends RouteName>(
  name: Name,
  input: RouteInput<Name>,
  signal?: AbortSignal,
): Promise<RouteOutput<Name>> {
  const { method, path } = ROUTES[name];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const url = new URL(HUB_URL + path.replace(/:(\w+)/g, (_, field) => encodeURIComponent(take(fields, field))));
  const hasBody = method === 'POST' || method === 'PATCH';
  if (!hasBody)
    for (const [field, value] of fields)
      for (const each of [value].flat()) url.searchParams.append(field, String(each));

  const token = localStorage.getItem(TOKEN);
  const reply = await fetch(url, {
    method,
    signal,
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: hasBody ? JSON.stringify(Object.fromEntries(fields)) : undefined,
  }).catch(unreachable);
  const answer = await reply.json().catch(unreachable);
  if (reply.ok) return answer;
  if (reply.status === 401 && name !== 'me') dispatchEvent(new Event(SESSION_EVENT));
  throw new HubError(answer.error ?? unreachable());
}

function take(fields: Map<string, unknown>, field: string): string {
  const value = String(fields.get(field));
  fields.delete(field);
  return value;
}

function unreachable(): never {
  const hint = t('Try again. For the hub on this machine, run `memhub console`.');
  throw new HubError({ code: 'server_unreachable', message: t('The hub does not answer.'), hint });
}
