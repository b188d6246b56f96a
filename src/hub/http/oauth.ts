// The routes whose shape OAuth sets: forms in, and its own errors out. The pages that they lead to are the console's.
import { type Context as Http, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { MemhubError } from '../../protocol/errors.ts';
import { Authorization, CONSOLE_PATH, OAUTH } from '../../protocol/sign-in.ts';
import { oneLine } from '../../protocol/text.ts';
import { validate } from '../../protocol/validate.ts';
import {
  DEVICE_SECONDS,
  exchangeCode,
  type Granted,
  POLL_SECONDS,
  pollDevice,
  startDevice,
} from '../accounts/sign-in/grants.ts';
import type { Db } from '../db/tables.ts';
import type { RequestInfo } from './handler.ts';

const MAX_FORM_BYTES = 8192;

type Form = Record<string, string | undefined>;

export function oauthRoutes(db: Db, checkHost: MiddlewareHandler, requestOf: (http: Http) => RequestInfo): Hono {
  const routes = new Hono();
  for (const path of [OAUTH.metadata, OAUTH.authorize, OAUTH.verify, OAUTH.device, OAUTH.token])
    routes.use(path, checkHost);
  const limit = bodyLimit({ maxSize: MAX_FORM_BYTES, onError: (http) => http.json({ error: 'invalid_request' }, 413) });
  const formOf = async (http: Http): Promise<Form> => Object.fromEntries(new URLSearchParams(await http.req.text()));

  routes.get(OAUTH.metadata, (http) => {
    const issuer = requestOf(http).baseUrl();
    return http.json({
      issuer,
      authorization_endpoint: issuer + OAUTH.authorize,
      device_authorization_endpoint: issuer + OAUTH.device,
      token_endpoint: issuer + OAUTH.token,
      response_types_supported: ['code'],
      grant_types_supported: ['authorization_code', OAUTH.deviceGrant],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none'],
    });
  });

  // These redirects are relative, so that they hold behind a proxy that adds a path.
  routes.get(OAUTH.authorize, (http) => {
    const { client_id, response_type, code_challenge_method, state = '', ...rest } = http.req.query();
    if (client_id !== OAUTH.clientId || response_type !== 'code' || code_challenge_method !== 'S256')
      throw new MemhubError(
        'invalid_input',
        'This is not a request for a code with PKCE.',
        'Run `memhub login` again.',
      );
    const asked = new URLSearchParams({ ...validate(Authorization, rest), state });
    return http.redirect(`..${CONSOLE_PATH}#/authorize?${asked}`);
  });
  routes.get(OAUTH.verify, (http) => {
    return http.redirect(`.${CONSOLE_PATH}#/device?${new URLSearchParams({ code: http.req.query('code') ?? '' })}`);
  });

  routes.post(OAUTH.device, limit, async (http) => {
    const [request, { client_id, key_name }] = [requestOf(http), await formOf(http)];
    if (client_id !== OAUTH.clientId) return http.json({ error: 'invalid_client' }, 400);
    const codes = await startDevice(
      db,
      oneLine(key_name ?? '').slice(0, 200) || 'command line',
      request.clientAddress(),
    );
    const verification_uri = request.baseUrl() + OAUTH.verify;
    const verification_uri_complete = `${verification_uri}?code=${codes.user_code}`;
    return http.json({
      ...codes,
      verification_uri,
      verification_uri_complete,
      expires_in: DEVICE_SECONDS,
      interval: POLL_SECONDS,
    });
  });

  routes.post(OAUTH.token, limit, async (http) => {
    const granted = await grant(db, await formOf(http));
    return 'error' in granted
      ? http.json(granted, 400)
      : http.json({ access_token: granted.api_key, token_type: 'Bearer' });
  });
  return routes;
}

async function grant(db: Db, form: Form): Promise<Granted> {
  if (form.client_id !== OAUTH.clientId) return { error: 'invalid_client' };
  if (form.grant_type === 'authorization_code') return exchangeCode(db, form);
  if (form.grant_type === OAUTH.deviceGrant) return pollDevice(db, form.device_code ?? '');
  return { error: 'unsupported_grant_type' };
}
