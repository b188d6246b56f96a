import { type Context as Http, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { describeError, HTTP_STATUS, MemhubError, RateLimited } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { MemoryFilter } from '../../protocol/search.ts';
import { IDEMPOTENCY_HEADER, type Route } from '../../protocol/route.ts';
import { type RouteName, ROUTES } from '../../protocol/routes.ts';
import { CONSOLE_PATH } from '../../protocol/sign-in.ts';
import { VERSION, VERSION_HEADER } from '../../protocol/version.ts';
import { sha256 } from '../../system/hash.ts';
import { urgently } from '../db/give-way.ts';
import { llmProxyRoutes } from '../llm-proxy/routes.ts';
import { requireCurrentCopies } from '../memory/git-kb/copies.ts';
import { addMarks } from '../memory/marks.ts';
import { consolePage } from './console-page.ts';
import { downloadRoutes } from './downloads.ts';
import { addressesOf, checkHost, checkOrigin, type Exposure } from './exposure.ts';
import { createHandlers } from './handlers/index.ts';
import { readInput } from './input.ts';
import type { Metrics } from './metrics.ts';
import { monitoringRoutes } from './monitoring.ts';
import { oauthRoutes } from './oauth.ts';
import { openApiDocument } from './openapi.ts';
import type { Services } from './services.ts';

/** The routes that need no key take only small bodies. */
const PUBLIC_BODY_BYTES = 16 * 1024;

/** These give memories as they are stored, for another store. */
const COPYING: RouteName[] = [
  'exportMemories',
  'listSyncEntries',
  'findSyncEntries',
  'listSyncChanges',
  'readSyncStates',
  'applySyncChanges',
];
/** Frequent, and known to change nothing that is followed. */
const READING: RouteName[] = [
  'dispatch',
  'search',
  'matchRules',
  'findSyncEntries',
  'readSyncStates',
  'renewSyncCursors',
];
/** An agent waits for these. They change no memory. */
const URGENT: RouteName[] = ['dispatch', 'search', 'previewRecall', 'listRules'];
/** Each is one of many in a row, which keep a core busy. */
const IMPORTING: RouteName[] = ['importMemories', 'saveHistory'];

export interface AppOptions {
  exposure: Exposure;
  /** The file that this hub runs, which it offers for download. */
  program(): Uint8Array<ArrayBuffer>;
  metrics: Metrics;
}

export function createApp(services: Services, { exposure, program, metrics }: AppOptions): Hono {
  const { database, authenticate, log } = services;
  const app = new Hono();
  const requireOwnHost: MiddlewareHandler = (http, next) => (checkHost(http.req, exposure), next());
  app.use((http, next) => {
    checkOrigin(http.req, exposure);
    if (http.req.path.startsWith('/api/')) http.header(VERSION_HEADER, VERSION);
    return next();
  });

  // The routes outside the API's table. Each checks keys and sizes by its own rules.
  app.route(
    '/cli',
    downloadRoutes(program, (http) => addressesOf(http, exposure).baseUrl()),
  );
  app.route('/v1', llmProxyRoutes(services));
  app.use('/oauth/*', noStore);
  app.route(
    '/',
    oauthRoutes(database.db, requireOwnHost, (http) => addressesOf(http, exposure)),
  );
  // No redirect: behind a proxy's sub-path, only the browser knows whether the address ended in a slash.
  app.on('GET', ['/', CONSOLE_PATH, `${CONSOLE_PATH}/`], requireOwnHost, consolePage);
  app.route('/', monitoringRoutes(services, metrics));

  const handlers = createHandlers(services);
  for (const [name, route] of Object.entries(ROUTES) as [RouteName, Route][]) {
    const { audience } = route;
    const isUrgent = URGENT.includes(name);
    const db = isUrgent ? database.urgentDb : database.db;
    const answer = async (http: Http): Promise<Response> => {
      // Any web page can send a request to loopback, so a key is needed there too.
      const actor =
        audience === 'public' ? undefined : await authenticate(http.req.header('authorization'), audience, db);
      if (!actor && name !== 'health') checkHost(http.req, exposure);
      await limitBody(http, actor ? LIMITS.requestBytes : PUBLIC_BODY_BYTES);
      const idempotencyKey = http.req.header(IDEMPOTENCY_HEADER);
      const request = {
        ...addressesOf(http, exposure),
        writeId: idempotencyKey && sha256(idempotencyKey).slice(0, 32),
      };
      const input = await readInput(route, http.req);
      const reader = actor && { ...actor, place: input as MemoryFilter };
      if (reader && name !== 'setGitFolder') await requireCurrentCopies(reader, reader.place, services.deferred);
      const reply = await handlers[name](reader as never, input as never, request);
      if (route.method !== 'GET' && !READING.includes(name)) services.changes.afterWrite();
      if (reader && !COPYING.includes(name)) await addMarks(reader, reply);
      return http.json(reply);
    };
    app.on(route.method, route.path, (http) => {
      if (name === 'dispatch' || name === 'search') services.onAgentActive();
      if (IMPORTING.includes(name)) return services.lane.pauseFor(answer(http));
      return isUrgent ? urgently(answer(http)) : answer(http);
    });
  }
  app.get('/api/openapi.json', async (http) => {
    await authenticate(http.req.header('authorization'), 'any key');
    return http.json(openApiDocument());
  });

  app.notFound(async (http) => {
    // A valid key with too few rights is told that the route is missing, which is the real cause.
    await authenticate(http.req.header('authorization'), 'any key').catch((error) => {
      if (describeError(error).code !== 'forbidden') throw error;
    });
    const message = `There is no route ${http.req.method} ${http.req.path}.`;
    throw new MemhubError('not_found', message, 'GET /api/openapi.json lists them. The LLM gateway is under /v1.');
  });
  app.onError((cause, http) => {
    const error = describeError(cause);
    const status = HTTP_STATUS[error.code as keyof typeof HTTP_STATUS] ?? 500;
    if (status === 500) log(`${http.req.method} ${http.req.routePath}: ${cause.stack}`);
    if (cause instanceof RateLimited) http.header('retry-after', String(cause.seconds));
    return http.json({ ok: false, error }, status);
  });
  return app;
}

const noStore: MiddlewareHandler = (http, next) => (http.header('cache-control', 'no-store'), next());

async function limitBody(http: Http, maxSize: number): Promise<void> {
  function refuse(): never {
    const limit = maxSize === LIMITS.requestBytes ? '10 MB' : `${maxSize / 1024} KB`;
    throw new MemhubError('too_large', `The request is over the limit of ${limit}.`, 'Send it in smaller batches.');
  }
  // hono's check builds a web stream for every request, which costs a hook a millisecond.
  if (http.req.header('transfer-encoding')) await bodyLimit({ maxSize, onError: refuse })(http, async () => {});
  else if (Number(http.req.header('content-length')) > maxSize) refuse();
}
