import { useEffect, useState } from 'preact/hooks';
import type { Page } from '../src/protocol/fields.ts';
import type { RouteInput, RouteName, RouteOutput } from '../src/protocol/routes.ts';
import { call } from './api.ts';

export interface Loading<Data> {
  data?: Data;
  error?: unknown;
}

interface Reloadable {
  /** Keeps the current data on screen until the new response arrives. */
  reload(): void;
}

function useAnswer<Data>(question: unknown, ask: () => Promise<Data>, everyMs?: number): Loading<Data> & Reloadable {
  const key = JSON.stringify(question);
  const [answer, setAnswer] = useState<{ key?: string; data?: Data; error?: unknown }>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((count) => count + 1);

  useEffect(() => {
    let [isCurrent, timer] = [true, 0];
    ask()
      .then((data) => isCurrent && setAnswer({ key, data }))
      .catch((error) => isCurrent && setAnswer((last) => ({ ...(last.key === key && last), key, error })))
      .finally(() => isCurrent && everyMs && (timer = window.setTimeout(reload, everyMs)));
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [key, round]);

  return { ...(answer.key === key && answer), reload };
}

export function useRoute<Name extends RouteName>(
  name: Name,
  input: RouteInput<Name>,
  everyMs?: number,
): Loading<RouteOutput<Name>> & Reloadable {
  return useAnswer([name, input], () => call(name, input), everyMs);
}

type PagedRoute = { [Name in RouteName]: RouteOutput<Name> extends Page<unknown> ? Name : never }[RouteName];
type ItemOf<Name extends PagedRoute> = RouteOutput<Name>['items'][number];

export interface Listing<Item> extends Loading<Item[]> {
  /** Missing on the last page. */
  more?(): void;
}

export function useListing<Name extends PagedRoute>(
  name: Name,
  input: RouteInput<Name>,
  everyMs?: number,
): Listing<ItemOf<Name>> & Reloadable {
  const key = JSON.stringify(input);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;

  async function readPages(): Promise<Page<ItemOf<Name>>> {
    const read: Page<ItemOf<Name>> = { items: [], next_cursor: null };
    for (let page = 0; page === 0 || (page < pages && read.next_cursor); page++) {
      const { items, next_cursor } = await call(name, { ...input, cursor: read.next_cursor ?? undefined });
      Object.assign(read, { items: [...read.items, ...items], next_cursor });
    }
    return read;
  }

  const { data, error, reload } = useAnswer([name, input], readPages, everyMs);
  const more = (): void => (setWanted({ key, pages: pages + 1 }), reload());
  return { data: data?.items, error, reload, more: data?.next_cursor ? more : undefined };
}
