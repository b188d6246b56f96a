// Made from the hub's own list of routes, so that a new one is tested without anyone thinking of it.
import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { callerOf, newTeam, rawRequest } from '../../support/team.ts';
import { eventually } from '../../support/user.ts';

const PUBLIC = ['GET /health', 'POST /auth/session', 'POST /auth/links/read', 'POST /auth/links/use'];
/** Nobody but its owner ever sends the secret word. The other is what they ask for. */
const [SECRET, SUBJECT] = ['zebrafish', 'Quokka'];
const PLACE = { repo: 'example.com/acme/shop', branch: 'main' };
const TEXT = `The ${SUBJECT} service depends on \`${SECRET}\` for its billing.`;

async function routesOf(caller) {
  const { paths } = await caller.call('GET', '/openapi.json');
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { parameters, requestBody, 'x-audience': audience }]) => {
      const body = requestBody?.content['application/json'].schema ?? {};
      const named = parameters.filter((parameter) => parameter.in !== 'header');
      const properties = { ...body.properties, ...Object.fromEntries(named.map(({ name, schema }) => [name, schema])) };
      const required = [...(body.required ?? []), ...named.filter((one) => one.required).map(({ name }) => name)];
      const route = { method: method.toUpperCase(), path: path.slice('/api'.length), hasBody: Boolean(requestBody) };
      return {
        ...route,
        name: `${route.method} ${route.path}`,
        audience,
        input: { type: 'object', properties, required },
      };
    }),
  );
}

/** A value that fits the schema, with `known` for the fields that it names. */
function sample(schema, known, name) {
  if (schema.anyOf ?? schema.oneOf) return sample((schema.anyOf ?? schema.oneOf)[0], known, name);
  if (schema.type === 'array') return [sample(schema.items, known, name)];
  if (schema.type === 'object') {
    const wanted = Object.entries(schema.properties ?? {}).filter(
      ([field]) => schema.required?.includes(field) || field in known,
    );
    return Object.fromEntries(wanted.map(([field, inner]) => [field, sample(inner, known, field)]));
  }
  if (name in known && (schema.enum?.includes(known[name]) ?? true)) return known[name];
  if (schema.format === 'date-time') return new Date().toISOString();
  if (schema.format === 'uuid') return known.id;
  const plain = {
    string: 'a'.repeat(Number(/\{(\d+)\}/.exec(schema.pattern)?.[1] ?? 12)),
    boolean: true,
    integer: 1,
    number: 1,
  };
  return schema.const ?? schema.enum?.[0] ?? plain[schema.type];
}

function requestFor({ method, path, hasBody, input }, known) {
  const fields = sample(input, known);
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(fields[name]));
  return hasBody ? [method, filled, fields] : [method, `${filled}?${new URLSearchParams(fields)}`];
}

/** Gives a user something private of every kind, and returns the ids. */
async function fill(url, owner) {
  const { call, save } = owner;
  const kb = await call('POST', '/knowledge-bases', { name: `${SECRET} notes`, description: TEXT });
  const node = new WebSocket(`${url}/api/runtime/gateway`, { headers: { authorization: `Bearer ${owner.key}` } });
  await once(node, 'open');
  node.send(
    JSON.stringify({ type: 'hello', node_key: 'box', name: SECRET, platform: SECRET, version: '1', machine: 'm' }),
  );
  await once(node, 'message');
  node.close();
  const things = [
    await save(`${TEXT} At first.`, { uri: 'notes://quokka', ...PLACE }).then(() =>
      save(TEXT, { uri: 'notes://quokka', ...PLACE }),
    ),
    await call('POST', `/knowledge-bases/${kb.id}/documents`, {
      text: `# ${SUBJECT}\n\n${TEXT}`,
      uri: 'docs://quokka',
    }),
    await save(`${TEXT} Forgotten.`).then(({ id }) => call('DELETE', `/memories/${id}`)),
    await call('POST', '/rules', { action: 'deny', pattern: `${SUBJECT}*`, reason: TEXT }),
    await call('POST', '/event-rules', { on: 'session_end', task: TEXT }),
    await call('POST', '/tasks', { prompt: TEXT, agent: 'codex', cwd: `/${SECRET}` }),
  ];
  await save(TEXT, { uri: 'core://agent' });
  await save(TEXT, { ...PLACE, repo: `example.com/${SECRET}` });
  await call('POST', '/repos/link', { ...PLACE, other: `example.com/${SECRET}` });
  await call('POST', '/skills', { name: SUBJECT, text: TEXT, description: TEXT });
  await call('POST', '/handoffs', { text: TEXT, ...PLACE });
  await call('POST', '/connections', { connector: SUBJECT, account: SUBJECT, status: 'ok', cursor: { TEXT } });
  await call('POST', '/search', { query: `${SECRET}mystery` });
  for (const event of [
    { type: 'prompt', prompt: TEXT },
    { type: 'post_exec', command: SECRET, exit_code: 1, output: TEXT },
  ])
    await call('POST', '/agent-hooks/dispatch', {
      ...event,
      ...PLACE,
      agent: SECRET,
      session_id: 's',
      capture_mode: 'raw-with-retention',
    });
  await eventually(async () => expect((await call('GET', '/observations')).items).not.toEqual([]));
  return { kb: kb.id, ids: things.map(({ id }) => id), key: (await call('POST', '/keys', { name: 'spare' })).id };
}

const belongingsOf = ({ call }) =>
  Promise.all(
    [
      '/export',
      '/memories?all&deleted',
      '/knowledge-bases',
      '/rules',
      '/event-rules',
      '/tasks',
      '/keys',
      '/connections',
      '/observations',
    ].map((path) => call('GET', path)),
  );

describe('every route', () => {
  test('but the public ones needs a key, and each keeps to its audience', async () => {
    const { url, admin, one } = await newTeam();
    const routes = await routesOf(admin);
    expect(routes.filter(({ audience }) => audience === 'public').map(({ name }) => name)).toEqual(PUBLIC);
    const limited = callerOf(url, (await admin.call('POST', '/keys', { kb: 'private' })).api_key);

    for (const { method, path, name, audience } of routes.filter((route) => route.audience !== 'public')) {
      const request = [method, path.replace(/\{\w+\}/g, 'x')];
      for (const key of [undefined, 'wrong']) expect(await callerOf(url, key).status(...request), name).toBe(401);
      if (audience !== 'any key') expect(await limited.status(...request), name).toBe(403);
      if (audience === 'admin') expect(await one.status(...request), name).toBe(403);
    }
    for (const path of ['/api/openapi.json', '/metrics', '/v1/models', '/elsewhere'])
      expect((await rawRequest(url + path)).status, path).toBe(401);
  });

  test("keeps one user's private data from another, and from an admin", async () => {
    const { url, admin, one, two } = await newTeam();
    const { kb, ids, key } = await fill(url, one);
    const [before, routes] = [await belongingsOf(one), await routesOf(admin)];
    const own = await one.call('GET', '/stats');
    expect([own.total_nodes, await one.finds(SUBJECT, PLACE)]).toEqual([6, expect.arrayContaining(['notes://quokka'])]);

    for (const other of [two, admin]) {
      const figures = JSON.stringify([await other.call('GET', '/stats'), await other.call('GET', '/overview')]);
      expect(figures.match(/"\w+":[1-9]\d*/g)).toEqual(['"knowledge_bases":1']);
      // An admin may act on a user's account, and its keys.
      const targets = [...ids, 'notes://quokka', 'docs://quokka', ...(other === admin ? [] : [key])];
      for (const route of routes.filter(({ audience }) => audience !== 'public')) {
        const replies = new Map();
        for (const [target, inKb] of targets.flatMap((id) => [
          [id, {}],
          [id, { kb }],
        ])) {
          const aimed = Object.fromEntries(['id', 'ids', 'ref', 'forget', 'query_id'].map((field) => [field, target]));
          const asking = Object.fromEntries(
            'query question topic prompt name command connector'.split(' ').map((field) => [field, SUBJECT]),
          );
          const known = { ...asking, ...aimed, ...inKb, ...PLACE, ...VALID, user: other === admin ? 'two' : 'one' };
          const request = requestFor(route, known);
          if (!replies.has(JSON.stringify(request))) replies.set(JSON.stringify(request), await other.send(...request));
        }
        for (const [request, { status, text }] of replies) {
          expect(text.toLowerCase(), request).not.toContain(SECRET);
          expect(status, `${request}: ${text}`).toBeLessThan(500);
          for (const id of [kb, ...ids].filter((each) => !request.includes(each)))
            expect(text, request).not.toContain(id);
        }
        // Or the hub never looked at the request, and nothing was tested.
        const wasUnderstood = [...replies.values()].some(
          ({ status, json }) => status !== 400 || !/^[\w.]+: /.test(json.error.message),
        );
        expect(wasUnderstood, `${route.name}: ${[...replies.values()][0].text}`).toBe(true);
      }
    }
    expect(await belongingsOf(one)).toEqual(before);
  });
});

/** For fields that take no made-up value. */
const VALID = {
  all: true,
  history: true,
  apply: true,
  uri: 'notes://quokka',
  prefix: 'docs://',
  other: 'example.com/other',
  node: 'box',
  task: SUBJECT,
  type: 'prompt',
  session_id: 's',
  redirect_uri: 'http://127.0.0.1:1/callback',
};
