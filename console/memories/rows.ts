// The rows of the list of memories, and the user's place among them.
import { useEffect, useRef } from 'preact/hooks';
import type { Page } from '../../src/protocol/fields.ts';
import type { Memory } from '../../src/protocol/memories.ts';
import type { SearchHit } from '../../src/protocol/search.ts';
import type { Query } from '../address.ts';
import { call } from '../api.ts';
import { type Listing, usePages } from '../loading.ts';

/** The repository filter's value for global memories. No repository has this name. */
export const GLOBAL = 'global';
/** The most that the hub gives at once. */
export const MAX_ROWS = 1000;
const STEP = { list: 25, search: 100 };

export type Row = Memory | SearchHit;

export interface Rows extends Listing<Row> {
  reload(): void;
  /** Loads as many as `MAX_ROWS`. */
  loadAll(): Promise<Row[]>;
  /** There may be further matches, which no search returns. */
  isCut: boolean;
}

/** Only current memories are ranked. The others are listed by the words that they contain. */
const isRanked = ({ q, show }: Query): boolean => Boolean(q) && !show;

async function readRows(query: Query, count: number): Promise<Page<Row>> {
  const { q, show, tag, repo, kb } = query;
  const place = repo ? { repo_only: true, repo: repo === GLOBAL ? undefined : repo } : { all: true };
  const filter = { ...place, kb, tags: tag ? [tag] : undefined };
  if (isRanked(query)) {
    const { results } = await call('search', { ...filter, query: q!, limit: Math.min(count + 1, MAX_ROWS) });
    return { items: results.slice(0, count), next_cursor: results.length > count ? 'more' : null };
  }
  const kind = { deleted: show === 'forgotten', pinned: show === 'pinned', stale: show === 'stale', containing: q };
  const page: Page<Row> = { items: [], next_cursor: null };
  do {
    const limit = Math.min(count - page.items.length, MAX_ROWS);
    const next = await call('listMemories', { ...filter, ...kind, limit, cursor: page.next_cursor ?? undefined });
    page.items.push(...next.items);
    page.next_cursor = next.next_cursor;
  } while (page.next_cursor && page.items.length < count);
  return page;
}

/** Of the list that was shown last. It is in no storage, since a search may quote a memory that is then erased. */
let visit = { hash: '', count: 0, top: 0 };

/** Give its component a key, so that it serves one address. */
export function useRows(query: Query): Rows {
  const step = isRanked(query) ? STEP.search : STEP.list;
  const own = useRef(visit.hash === location.hash ? visit : { hash: location.hash, count: step, top: 0 }).current;
  visit = own;
  const { data, error, last, reload } = usePages(query, () => readRows(query, own.count));
  const isLoaded = data !== undefined;

  useEffect(() => {
    if (!isLoaded) return;
    if (own.top > 0) scrollTo(0, own.top);
    // The page that follows scrolls too.
    const note = (): void => void (location.hash === own.hash && (own.top = scrollY));
    for (const event of ['scroll', 'click']) addEventListener(event, note);
    return () => ['scroll', 'click'].forEach((event) => removeEventListener(event, note));
  }, [isLoaded]);

  function load(count: number): void {
    own.count = Math.max(own.count, count);
    reload();
  }
  return {
    data,
    error,
    reload,
    more: last?.next_cursor ? () => load(data!.length + step) : undefined,
    loadAll: async () => (load(MAX_ROWS), (await readRows(query, own.count)).items),
    isCut: isRanked(query) && data?.length === MAX_ROWS,
  };
}
