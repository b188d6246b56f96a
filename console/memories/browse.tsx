import type { VNode } from 'preact';
import { type Address, changeQuery, hrefOf, type Query } from '../address.ts';
import { type Phrase, t } from '../language.ts';
import { Filter, PlaceFilters } from '../ui/filters.tsx';
import { Badge, List, Page } from '../ui/layout.tsx';
import { Empty, Sentence } from '../ui/messages.tsx';
import { SearchBar } from '../ui/search.tsx';
import { BulkBar, useSelection } from './bulk.tsx';
import { useReloadOnChange } from './changes.ts';
import { Entry } from './entry.tsx';
import { GLOBAL, MAX_ROWS, useRows } from './rows.ts';

function emptyTextOf({ q, show, tag }: Query): [title: Phrase, about: Phrase] {
  if (q || tag) return ['Nothing matches', 'Try fewer words, or words that the memory is likely to contain.'];
  if (show === 'forgotten')
    return ['Nothing was forgotten', 'Forgotten memories stay here until you restore or erase them.'];
  if (show === 'pinned')
    return ['Nothing is pinned', 'A pinned note is shown to agents at the start of every session.'];
  if (show === 'stale')
    return ['Nothing is stale', 'A note is stale when a file or a symbol that it names is gone or has moved.'];
  return [
    'No memories here yet',
    'Tell an agent “remember that…”, run `memhub memorize "…"`, or write one with New memory.',
  ];
}

function Found({ query }: { query: Query }): VNode {
  const rows = useRows(query);
  const selection = useSelection(rows.data);
  const [title, about] = emptyTextOf(query);
  useReloadOnChange(rows);
  return (
    <List from={rows} empty={<Empty title={t(title)}>{t(about)}</Empty>}>
      {(items) => (
        <div>
          <BulkBar rows={rows} selection={selection} isForgotten={query.show === 'forgotten'} />
          <ul class="card entries">
            {items.map((row) => (
              <Entry key={row.id} row={row}>
                <input
                  type="checkbox"
                  aria-label={t('Select “{title}”', { title: row.title })}
                  checked={selection.has(row.id)}
                  onClick={({ shiftKey }) => selection.toggle(row.id, shiftKey)}
                />
              </Entry>
            ))}
          </ul>
          {rows.isCut && (
            <p class="quiet">{t('These are the best {count}. Add words to find others.', { count: MAX_ROWS })}</p>
          )}
        </div>
      )}
    </List>
  );
}

export function Browse({ query }: Address): VNode {
  const { repo, kb, tag } = query;
  return (
    <Page
      title={t('Memories')}
      actions={
        <a class="button primary" href={hrefOf('memories/new', { repo: repo === GLOBAL ? '' : repo, kb })}>
          {t('New memory')}
        </a>
      }
    >
      <SearchBar
        label={t('Search')}
        example={t('Any words, then Enter')}
        value={query.q}
        focus={Boolean(query.focus)}
        onSearch={(q) => changeQuery({ q, focus: '' })}
      >
        <PlaceFilters query={query} others={[[GLOBAL, t('Only global')]]} />
        <Filter
          label={t('Show')}
          name="show"
          query={query}
          choices={[
            ['', t('Current')],
            ['pinned', t('Pinned')],
            ['stale', t('Stale')],
            ['forgotten', t('Forgotten')],
          ]}
        />
      </SearchBar>
      {tag && (
        <p>
          <Sentence of="Tagged {tag}" values={{ tag: <Badge text={tag} /> }} />{' '}
          <a href={hrefOf('memories', { ...query, tag: '' })}>{t('Show all')}</a>
        </p>
      )}
      <Found key={JSON.stringify(query)} query={query} />
    </Page>
  );
}
