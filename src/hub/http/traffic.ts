// Tracks the requests in flight, for metrics, the request log and a graceful shutdown.
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Hono } from 'hono';
import { within } from '../../system/time.ts';

/** As nginx counts a caller who left before the reply. */
const CLIENT_LEFT = 499;

export interface Served {
  method: string;
  /** The pattern, such as /api/memories/:ref, and never the path. */
  route: string;
  status: number;
  seconds: number;
}

export class Traffic {
  private readonly replies = new Set<ServerResponse>();
  private isDraining = false;

  get inFlight(): number {
    return this.replies.size;
  }

  watch(server: Server, router: Hono['router'], onServed: (served: Served) => void): void {
    server.prependListener('request', (request, response) => {
      const start = performance.now();
      this.replies.add(response);
      if (this.isDraining) response.shouldKeepAlive = false;
      response.once('close', () => {
        this.replies.delete(response);
        const status = response.headersSent ? response.statusCode : CLIENT_LEFT;
        onServed({ ...routeOf(router, request), status, seconds: (performance.now() - start) / 1000 });
      });
    });
  }

  /** Takes no more connections, and gives the requests under way this long to finish. */
  async drain(server: Server, timeoutMs: number): Promise<void> {
    this.isDraining = true;
    for (const reply of this.replies) reply.shouldKeepAlive = false;
    const closeIdle = setInterval(() => server.closeIdleConnections(), 10);
    await within(timeoutMs, new Promise((resolve) => server.close(resolve)));
    clearInterval(closeIdle);
    server.closeAllConnections();
  }
}

function routeOf(router: Hono['router'], { method = '', url = '' }: IncomingMessage): Pick<Served, 'method' | 'route'> {
  const [matches] = router.match(method === 'HEAD' ? 'GET' : method, url.split('?')[0]!);
  const routes = matches.map(([[, route]]) => route).filter(({ path }) => path !== '/*');
  // Middleware is registered for every method.
  const route = routes.find((each) => each.method !== 'ALL') ?? routes[0];
  return { method, route: route?.path ?? 'unknown' };
}
