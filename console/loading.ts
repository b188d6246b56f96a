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

/** `read` gives the page at a cursor. `last` is its latest reply, for what that has beside the items. */
export function usePages<Reply extends Page<unknown>>(
  question: unknown,
  read: (cursor?: string) => Promise<Reply>,
  everyMs?: number,
): Listing<Reply['items'][number]> & Reloadable & { last?: Reply } {
  const key = JSON.stringify(question);
  const [wanted, setWanted] = useState({ key, pages: 1 });
  const pages = wanted.key === key ? wanted.pages : 1;

  async function readPages(): Promise<Reply[]> {
    const replies = [await read()];
    for (let cursor; replies.length < pages && (cursor = replies.at(-1)!.next_cursor);)
      replies.push(await read(cursor));
    return replies;
  }

  const { data, error, reload } = useAnswer(question, readPages, everyMs);
  const last = data?.at(-1);
  const more = (): void => (setWanted({ key, pages: pages + 1 }), reload());
  return { data: data?.flatMap(({ items }) => items), last, error, reload, more: last?.next_cursor ? more : undefined };
}

export function useListing<Name extends PagedRoute>(
  name: Name,
  input: RouteInput<Name>,
  everyMs?: number,
): Listing<ItemOf<Name>> & Reloadable {
  return usePages<Page<ItemOf<Name>>>([name, input], (cursor) => call(name, { ...input, cursor }), everyMs);
}
