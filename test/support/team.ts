// A hub with several users, each of whom calls it over HTTP.
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { newUser } from './user.ts';

/** Unlike fetch, it can send any Host and Origin. */
export function rawRequest(url, { method = 'GET', headers, body } = {}) {
  return new Promise((resolve, reject) => {
    const request = httpRequest(url, { method, headers, agent: false }, async (reply) =>
      resolve({ status: reply.statusCode, headers: reply.headers, text: await text(reply) }),
    );
    request.on('error', reject).end(body);
  });
}

export function callerOf(url, key) {
  async function send(method, path, body, headers) {
    const authorization = key && { authorization: `Bearer ${key}` };
    const options = { method, headers: { ...authorization, ...headers }, body: body && JSON.stringify(body) };
    const reply = await rawRequest(`${url}/api${path}`, options);
    return { ...reply, json: JSON.parse(reply.text) };
  }
  async function call(...request) {
    const { status, json } = await send(...request);
    expect(status, `${request[0]} ${request[1]}: ${JSON.stringify(json)}`).toBe(200);
    return json;
  }
  return {
    key,
    send,
    call,
    status: async (...request) => (await send(...request)).status,
    save: (content, fields) => call('POST', '/memories', { text: content, ...fields }),
    finds: async (query, fields) => (await call('POST', '/search', { query, ...fields })).results.map(({ uri }) => uri),
    boot: async () => (await call('POST', '/agent-hooks/dispatch', { type: 'session_start' })).context,
  };
}

/** The hub's first admin, and the members `one` and `two`. */
export async function newTeam(options) {
  const user = newUser(options);
  const { url, key, flags } = await user.api();
  const admin = callerOf(url, key);
  async function join(name, role) {
    const added = await admin.call('POST', '/users', { name, role });
    return { ...added, ...callerOf(url, (await admin.call('POST', '/keys', { user: name })).api_key) };
  }
  return { user, url, flags, admin, join, one: await join('one'), two: await join('two') };
}

export const tokenIn = (link) => link.split('#/link/')[1];
