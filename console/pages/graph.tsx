import type { VNode } from 'preact';
import type { Page as Paged } from '../../src/protocol/fields.ts';
import type { Entity } from '../../src/protocol/knowledge.ts';
import { type Address, changeQuery, hrefOf, type Query } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { usePages, useRoute } from '../loading.ts';
import { MemoryLink, repeatsTitle } from '../memories/parts.tsx';
import { PlaceFilters, placeIn } from '../ui/filters.tsx';
import { List, Page, Section } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/messages.tsx';
import { Network } from '../ui/network.tsx';
import { SearchBar } from '../ui/search.tsx';

const PAGE_SIZE = 100;

type Mentioning = Entity & Paged<Entity['memories'][number]>;

async function read(query: Query, offset: number): Promise<Mentioning> {
  const entity = await call('getEntity', { name: query.name!, ...placeIn(query), limit: PAGE_SIZE, offset });
  const next = offset + PAGE_SIZE;
  return { ...entity, items: entity.memories, next_cursor: next < entity.total ? String(next) : null };
}

function Mentions({ query }: { query: Query }): VNode {
  const memories = usePages(query, (cursor) => read(query, Number(cursor ?? 0)));
  return (
    <Loaded from={memories.last ? { data: memories.last } : { error: memories.error }}>
      {({ name, total, relations }) => (
        <Section
          title={name}
          about={t('In {count} memory|In {count} memories', { count: total })}
          actions={<a href={hrefOf('graph', { ...query, name: '' })}>{t('Whole graph')}</a>}
        >
          <List from={memories} empty={<></>}>
            {(items) => (
              <ul class="card entries">
                {relations
                  .filter((relation) => relation.type !== 'mentioned_with')
                  .map((relation, index) => (
                    <li key={index}>
                      {relation.from} <em>{relation.type.replaceAll('_', ' ')}</em> {relation.to}
                    </li>
                  ))}
                {items.map((memory) => (
                  <li key={memory.id}>
                    <MemoryLink {...memory} />
                    {!repeatsTitle(memory.snippet, memory.title) && <p class="excerpt">{memory.snippet}</p>}
                  </li>
                ))}
              </ul>
            )}
          </List>
        </Section>
      )}
    </Loaded>
  );
}

export function Graph({ query }: Address): VNode {
  const { name } = query;
  const loading = useRoute('getGraph', { name, ...placeIn(query) });
  return (
    <Page
      title={t('Graph')}
      about={t('The names, paths and errors that memories mention most, joined where they are mentioned together.')}
    >
      <SearchBar
        label={t('Entity')}
        example={t('Such as Redis or src/app.ts')}
        value={name}
        onSearch={(typed) => changeQuery({ name: typed })}
      >
        <PlaceFilters query={query} />
      </SearchBar>
      <Loaded from={loading}>
        {(graph) =>
          graph.nodes.length === 0 ? (
            <Empty title={name ? t('No memory mentions {name}', { name }) : t('No entities yet')}>
              {t('Entities are extracted from what you save: names, paths, packages, error codes and `[[links]]`.')}
            </Empty>
          ) : (
            <div class={name ? 'with-panel' : undefined}>
              <Network graph={graph} chosen={name} hrefOf={(other) => hrefOf('graph', { ...query, name: other })} />
              {name && <Mentions query={query} />}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
