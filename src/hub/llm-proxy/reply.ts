// Passes an upstream's reply on to the client, piece by piece.
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { headersForClient } from './headers.ts';
import { KeyMask } from './key-mask.ts';
import type { Meter } from './meter.ts';

/** A shorter key, such as the "ollama" that a local server is given, may be a word that the model writes. */
const DISTINCTIVE_KEY_CHARS = 12;
const REDIRECTS = [301, 302, 303, 307, 308];

const DECODERS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

interface Passage {
  upstreamKey: string | undefined;
  meter: Meter;
  signal: AbortSignal;
}

/** Throws if the reply cannot be passed on whole, and then leaves `outgoing` open. */
export async function passReply(
  reply: Dispatcher.ResponseData,
  outgoing: ServerResponse,
  { upstreamKey = '', meter, signal }: Passage,
): Promise<void> {
  const { statusCode } = reply;
  // The client would follow it, with its memhub key.
  if (REDIRECTS.includes(statusCode)) throw new Error(`it redirects (HTTP ${statusCode}), and no redirect is followed`);
  const mask = new KeyMask(statusCode >= 400 || upstreamKey.length >= DISTINCTIVE_KEY_CHARS ? upstreamKey : undefined);
  const { headers, body } = uncompressed(reply);
  outgoing.writeHead(statusCode, {
    ...headersForClient(headers, (text) => mask.inText(text)),
    // Or nginx, in front of a hub, would collect the events.
    ...(meter.isStream && { 'x-accel-buffering': 'no' }),
  });
  outgoing.flushHeaders();

  for await (const chunk of body) {
    const masked = mask.push(chunk);
    meter.push(masked);
    if (!outgoing.write(masked)) await once(outgoing, 'drain', { signal });
  }
  meter.push(mask.rest());
  meter.end();
  // With neither header, a connection that died and a reply that ended look the same.
  const isFramed = 'content-length' in reply.headers || 'transfer-encoding' in reply.headers;
  if (!isFramed && !meter.ending) throw new Error('it closed the connection before its last event');
  outgoing.end(mask.rest());
}

/** Some upstreams compress although they were asked not to. */
function uncompressed({ headers, body }: Dispatcher.ResponseData): { headers: typeof headers; body: Readable } {
  const { 'content-encoding': encoding = 'identity', 'content-length': _, ...others } = headers;
  if (encoding === 'identity') return { headers, body };
  const decoder = DECODERS.get(String(encoding).toLowerCase());
  if (!decoder) throw new Error(`its reply is compressed with ${encoding}, which was not asked for`);
  // An error reaches whoever reads the decoder.
  return { headers: others, body: pipeline(body, decoder(), () => {}) };
}
