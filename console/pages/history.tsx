// Searching past sessions.
import type { VNode } from 'preact';
import type { Page as Paged } from '../../src/protocol/fields.ts';
import type { SessionHit } from '../../src/protocol/history.ts';
import type { RouteOutput } from '../../src/protocol/routes.ts';
import { type Address, changeQuery, hrefOf, type Query } from '../address.ts';
import { call } from '../api.ts';
import { LOCALE, t } from '../language.ts';
import { usePages, useRoute } from '../loading.ts';
import { repeatsTitle } from '../memories/parts.tsx';
import { Filter, TextFilter } from '../ui/filters.tsx';
import { List, Page } from '../ui/layout.tsx';
import { Empty, Loaded, Sentence } from '../ui/messages.tsx';
import { SearchBar } from '../ui/search.tsx';
import { hrefOfHit, SessionFacts } from './past-session.tsx';

const PAGE_SIZE = 25;

type Found = RouteOutput<'searchHistory'>;

async function search({ q, when, file, agent, repo }: Query, offset: number): Promise<Found & Paged<SessionHit>> {
  const found = await call('searchHistory', {
    query: q,
    when,
    file,
    agent,
    repo,
    all: !repo,
    utc_offset: -new Date().getTimezoneOffset(),
    // The extra one tells whether another page follows.
    limit: PAGE_SIZE + 1,
    offset,
  });
  const next_cursor = found.results.length > PAGE_SIZE ? String(offset + PAGE_SIZE) : null;
  return { ...found, items: found.results.slice(0, PAGE_SIZE), next_cursor };
}

/** A period ends just before `until`. */
function daysOf({ since, until }: NonNullable<Found['period']>): string {
  return new Intl.DateTimeFormat(LOCALE, { dateStyle: 'full' }).formatRange(Date.parse(since), Date.parse(until) - 1);
}

function Results({ query }: { query: Query }): VNode {
  const found = usePages(query, (cursor) => search(query, Number(cursor ?? 0)));
  const period = found.last?.period;
  const empty = (
    <Empty title={t('No session matches')}>
      <Sentence
        of="Try other words or fewer filters, or {latest}."
        values={{ latest: <a href={hrefOf('history')}>{t('list the latest')}</a> }}
      />
    </Empty>
  );
  return (
    <>
      {period && <p class="notice">{t('Understood as {days}.', { days: daysOf(period) })}</p>}
      <List from={found} empty={empty}>
        {(hits) => (
          <ul class="card entries">
            {hits.map((hit) => (
              <li key={`${hit.agent} ${hit.session_id}`}>
                <a href={hrefOfHit(hit, query)}>{hit.title}</a>
                {!repeatsTitle(hit.excerpt, hit.title) && <p class="excerpt">{hit.excerpt}</p>}
                <SessionFacts of={hit} />
              </li>
            ))}
          </ul>
        )}
      </List>
    </>
  );
}

export function History({ query }: Address): VNode {
  const summary = useRoute('summariseHistory', {});
  const count = summary.data?.sessions;
  return (
    <Page
      title={t('History')}
      about={
        count
          ? t(
              '{count} past session of your agents, private to you.|{count} past sessions of your agents, private to you.',
              { count },
            )
          : undefined
      }
    >
      <Loaded from={summary}>
        {({ sessions, agents, repos }) =>
          sessions === 0 ? (
            <Empty title={t('No past sessions yet')}>
              {t(
                "memhub can read your agents' transcripts, so that you and they can search what was done. Run `memhub connector enable sessions` on the machine where you use them.",
              )}
            </Empty>
          ) : (
            <>
              <SearchBar
                label={t('Search')}
                example={t('Any words, then Enter')}
                value={query.q}
                onSearch={(q) => changeQuery({ q })}
              >
                <button type="submit">{t('Search')}</button>
                <TextFilter label={t('When')} name="when" query={query} example={t('last Tuesday')} />
                <TextFilter label={t('File')} name="file" query={query} example="src/app.ts" />
                <Filter
                  label={t('Agent')}
                  name="agent"
                  query={query}
                  choices={[['', t('All')], ...Object.keys(agents)]}
                />
                <Filter label={t('Repository')} name="repo" query={query} choices={[['', t('All')], ...repos]} />
              </SearchBar>
              <Results query={query} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
