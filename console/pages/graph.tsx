import type { VNode } from 'preact';
import { counted } from '../../src/protocol/text.ts';
import { type Address, changeQuery, hrefOf, type Query } from '../address.ts';
import { useRoute } from '../loading.ts';
import { MemoryLink, repeatsTitle } from '../memories/browse.tsx';
import { PlaceFilters, placeIn } from '../ui/filters.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Empty, Loaded } from '../ui/messages.tsx';
import { Network } from '../ui/network.tsx';
import { SearchBar } from '../ui/search.tsx';

function Entity({ query }: { query: Query }): VNode {
  return (
    <Loaded from={useRoute('getEntity', { name: query.name!, ...placeIn(query) })}>
      {({ name, type, total, memories, relations }) => (
        <Section
          title={name}
          about={`${type}, in ${counted(total, 'memory', 'memories')}`}
          actions={<a href={hrefOf('graph', { ...query, name: '' })}>Whole graph</a>}
        >
          <ul class="card entries">
            {relations
              .filter((relation) => relation.type !== 'mentioned_with')
              .map((relation, index) => (
                <li key={index}>
                  {relation.from} <em>{relation.type.replaceAll('_', ' ')}</em> {relation.to}
                </li>
              ))}
            {memories.map((memory) => (
              <li key={memory.id}>
                <MemoryLink {...memory} />
                {!repeatsTitle(memory.snippet, memory.title) && <p class="excerpt">{memory.snippet}</p>}
              </li>
            ))}
          </ul>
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
      title="Graph"
      about="The names, paths and errors that memories mention most, joined where they are mentioned together."
    >
      <SearchBar
        label="Entity"
        example="Such as Redis or src/app.ts"
        value={name}
        onSearch={(typed) => changeQuery({ name: typed })}
      >
        <PlaceFilters query={query} />
      </SearchBar>
      <Loaded from={loading}>
        {(graph) =>
          graph.nodes.length === 0 ? (
            <Empty title={name ? `No memory mentions ${name}` : 'No entities yet'}>
              Entities are extracted from what you save: names, paths, packages, error codes and `[[links]]`.
            </Empty>
          ) : (
            <div class={name ? 'with-panel' : undefined}>
              <Network graph={graph} chosen={name} hrefOf={(other) => hrefOf('graph', { ...query, name: other })} />
              {name && <Entity query={query} />}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
