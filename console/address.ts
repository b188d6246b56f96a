// The page and its filters are in the URL fragment: #/memories?q=redis.
import { useEffect, useState } from 'preact/hooks';

export type Query = Record<string, string | undefined>;

export interface Address {
  page: string;
  /** The item that the page shows, as in #/memories/ID. */
  id?: string;
  query: Query;
}

function currentAddress(): Address {
  const { pathname, searchParams } = new URL(location.hash.slice(1).replace(/^\/*/, '/'), location.origin);
  const [, page, id] = pathname.split('/');
  return { page: page || 'home', id: id || undefined, query: Object.fromEntries(searchParams) };
}

export function useAddress(): Address {
  const [address, setAddress] = useState(currentAddress);
  useEffect(() => {
    const update = (): void => setAddress(currentAddress());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return address;
}

export function hrefOf(path: string, query: Query = {}): string {
  const search = new URLSearchParams(
    Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
  return `#/${path}${search.size > 0 ? `?${search}` : ''}`;
}

export function go(path: string, query?: Query): void {
  location.hash = hrefOf(path, query);
}

/** For a step that the browser's Back should skip, such as a form that was sent. */
export function replaceWith(href: string): void {
  location.replace(href);
}

let lastOverview = hrefOf('memories');

addEventListener('hashchange', ({ oldURL }) => {
  const { hash } = new URL(oldURL);
  if (!/^#\/(memories|link)\//.test(hash)) lastOverview = hash || hrefOf('home');
});

/** The page, with its filters, from which the user came to a memory. */
export function wayBack(): string {
  return lastOverview;
}

export function changeQuery(change: Query): void {
  const { page, id, query } = currentAddress();
  go(id ? `${page}/${id}` : page, { ...query, ...change });
}
