import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { setUpstream } from '../../support/llm-gateway.ts';
import { testFrom } from '../../support/programs.ts';
import { mockServer } from '../../support/servers.ts';
import { ownerKey, serve } from '../../support/serving.ts';
import { eventually, newUser } from '../../support/user.ts';

describe('a hub in the foreground', () => {
  test('counts and logs requests by route, for admins, and with nothing of their content', async () => {
    const user = newUser();
    const { url, call, send, logged, child } = await serve(user);
    const key = ownerKey(user);
    const scrape = (bearer) => fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${bearer}` } });
    await call(key, 'POST', '/users', { name: 'member' });
    const { api_key: memberKey } = await call(key, 'POST', '/keys', { user: 'member', name: 'zeppelin' });
    expect([(await scrape('wrong')).status, (await scrape(memberKey)).status]).toEqual([401, 403]);
    expect(await (await fetch(`${url}/api/ready`)).json()).toEqual({ ok: true });

    await call(key, 'POST', '/memories', { text: 'The zeppelin docks at noon' });
    for (const n of [1, 2]) {
      await send(key, 'GET', `/memories/zeppelin${n}?repo=zeppelin`);
      await send(key, 'GET', `/zeppelin${n}`);
    }
    const text = await (await scrape(key)).text();
    const lines = text.split('\n').filter(Boolean);
    expect(lines.filter((line) => !/^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[^"]*",?)+\})? [\d.e-]+)$/.test(line))).toEqual(
      [],
    );
    expect(lines).toEqual(
      expect.arrayContaining([
        'memhub_http_requests_total{method="GET",route="/api/memories/:ref",status="404"} 2',
        'memhub_http_requests_total{method="GET",route="unknown",status="404"} 2',
        'memhub_http_request_duration_seconds_bucket{le="+Inf",method="POST",route="/api/memories"} 1',
        'memhub_tasks_queued 0',
      ]),
    );
    await eventually(() =>
      expect(logged()).toContainEqual(expect.objectContaining({ method: 'POST', route: '/api/memories', status: 200 })),
    );
    for (const secret of ['zeppelin', key, memberKey]) expect(text + child.output.stderr).not.toContain(secret);
  });

  testFrom('ci', 'on SIGTERM takes no more requests, finishes those under way, and exits 0', async () => {
    const user = newUser({ spawn: true });
    let finishStream;
    const upstream = await mockServer((_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: first\n\n');
      finishStream = () => response.end('data: last\n\n');
    });
    setUpstream(user, upstream.url);
    const { url, child } = await serve(user);
    const headers = { authorization: `Bearer ${ownerKey(user)}` };
    const stream = await fetch(`${url}/v1/responses`, { method: 'POST', headers, body: '{}' });
    const saving = request(`${url}/api/memories`, { method: 'POST', headers: { ...headers, expect: '100-continue' } });
    await once(saving, 'continue');

    child.kill('SIGTERM');
    await eventually(() => expect(fetch(`${url}/api/ready`)).rejects.toThrow('fetch failed'));
    const [reply] = await once(saving.end('{"text":"Saved on the way out"}'), 'response');
    expect(await json(reply)).toMatchObject({ status: 'created' });
    finishStream();
    expect(await stream.text()).toBe('data: first\n\ndata: last\n\n');
    expect((await child.done).code).toBe(0);
    expect(await user.json(['export'])).toMatchObject([{ text: 'Saved on the way out' }]);
  });
});
