// Which headers cross the proxy: all but those listed here.
import type { IncomingHttpHeaders } from 'node:http';
import { splitList } from '../../protocol/text.ts';

type Headers = Record<string, string | string[]>;

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
/** About the client's connection to the hub, or who the client is to it. */
const FOR_THE_HUB = /^(host|expect|content-length|authorization|x-api-key|cookie|forwarded|x-forwarded-.*|x-real-ip)$/;
/** A client would take these to be about the hub's own address. */
const ABOUT_THE_UPSTREAM = /^(set-cookie|alt-svc|strict-transport-security|access-control-.*)$/;

export function headersForUpstream(headers: IncomingHttpHeaders, memhubKey: string): Headers {
  const passed = endToEnd(headers).filter(
    ([name, value]) => !FOR_THE_HUB.test(name) && !String(value).includes(memhubKey),
  );
  // The reply is searched for the upstream's key and read for its usage.
  return { ...Object.fromEntries(passed), 'accept-encoding': 'identity' };
}

export function headersForClient(headers: IncomingHttpHeaders, mask: (text: string) => string): Headers {
  const passed = endToEnd(headers).filter(([name]) => !ABOUT_THE_UPSTREAM.test(name));
  return Object.fromEntries(
    passed.map(([name, value]) => [name, name === 'content-length' ? value : [value].flat().map(mask)]),
  );
}

function endToEnd(headers: IncomingHttpHeaders): [name: string, value: string | string[]][] {
  const named = splitList(String(headers.connection ?? '').toLowerCase());
  return Object.entries(headers).flatMap(([name, value]) =>
    value === undefined || HOP_BY_HOP.test(name) || named.includes(name) ? [] : [[name, value]],
  );
}
