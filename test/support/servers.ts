import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server on loopback for the length of the current test. Set `handle` to change what it does. */
export async function mockServer(handle, port = 0) {
  const mock = { handle, requests: [] };
  mock.server = createServer((request, response) => {
    mock.requests.push(request);
    mock.handle(request, response);
  });
  await once(mock.server.listen(port, '127.0.0.1'), 'listening');
  mock.url = `http://127.0.0.1:${mock.server.address().port}`;
  mock.close = () => mock.server.close().closeAllConnections();
  onTestFinished(mock.close);
  return mock;
}

/** An address at which nothing listens. */
export async function deadAddress() {
  const mock = await mockServer(() => {});
  mock.close();
  return mock.url;
}

export const hang = () => {};
export const hangUp = (request) => request.socket.destroy();
export const answer = (status, body) => (_, response) => response.writeHead(status).end(body);

/** Passes requests on to a hub. With `loseReply`, the hub does the work and the client never hears of it. */
export function passTo(url, { loseReply = false } = {}) {
  return (request, response) => {
    const { method, headers } = request;
    const { pathname, search } = new URL(request.url, url);
    const onward = forward(
      url + pathname + search,
      { method, headers: { ...headers, upgrade: '', connection: 'close' } },
      (reply) =>
        loseReply && pathname !== '/api/health'
          ? request.socket.destroy()
          : reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => request.socket.destroy()));
  };
}
