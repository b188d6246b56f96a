import type { ComponentChildren, VNode } from 'preact';
import type { Memory, Marks } from '../../src/protocol/memories.ts';
import { marksText } from '../../src/protocol/marks.ts';
import { type Address, changeQuery, hrefOf, type Query } from '../address.ts';
import { useListing, useRoute } from '../loading.ts';
import { Filter, PlaceFilters, placeIn } from '../ui/filters.tsx';
import { Badge, List, Page, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { SearchBar } from '../ui/search.tsx';

const EXCERPT_CHARS = 400;

type Found = Pick<Memory, 'id' | 'uri' | 'title' | 'updated_at'> & Marks;

export function MemoryLink({ id, title, ...marks }: Pick<Memory, 'id' | 'title'> & Marks): VNode {
  const from = marksText(marks);
  return (
    <span>
      <a href={hrefOf(`memories/${id}`)}>{title}</a>
      {from && <span class="quiet"> {from}</span>}
    </span>
  );
}

/** Whether the title was derived from the text, so that showing both would repeat it. */
export function repeatsTitle(text: string, title: string): boolean {
  return text.trim().replace(/[.。]$/, '') === title.replace(/[.。]$/, '');
}

function Entry({ memory, excerpt, children }: { memory: Found; excerpt: string; children: ComponentChildren }): VNode {
  return (
    <li>
      <MemoryLink {...memory} />
      {!repeatsTitle(excerpt, memory.title) && <p class="excerpt">{excerpt}</p>}
      <p class="facts">
        <code>{memory.uri}</code>
        {children}
        <Time of={memory.updated_at} />
      </p>
    </li>
  );
}

function Results({ query }: { query: Query }): VNode {
  const found = useRoute('search', { query: query.q!, limit: 50, ...placeIn(query) });
  return (
    <List
      from={{ ...found, data: found.data?.results }}
      empty={<Empty title="Nothing matches">Try fewer words, or words that the memory is likely to contain.</Empty>}
    >
      {(hits) => (
        <ul class="card entries">
          {hits.map((hit) => (
            <Entry key={hit.id} memory={hit} excerpt={hit.snippet}>
              {hit.heading && <span>{hit.heading}</span>}
              <span>{hit.scope}</span>
            </Entry>
          ))}
        </ul>
      )}
    </List>
  );
}

function Newest({ query }: { query: Query }): VNode {
  const deleted = query.show === 'forgotten';
  const memories = useListing('listMemories', {
    limit: 25,
    deleted,
    pinned: query.show === 'pinned',
    tags: query.tag ? [query.tag] : undefined,
    ...placeIn(query),
  });
  const empty = deleted ? (
    <Empty title="Nothing was forgotten">Forgotten memories stay here until you restore or erase them.</Empty>
  ) : query.show === 'pinned' ? (
    <Empty title="Nothing is pinned">A pinned note is shown to agents at the start of every session.</Empty>
  ) : (
    <Empty title="No memories here yet">
      Tell an agent “remember that…”, run `memhub memorize "…"`, or write one with New memory.
    </Empty>
  );
  return (
    <List from={memories} empty={empty}>
      {(items) => (
        <ul class="card entries">
          {items.map((memory) => (
            <Entry key={memory.id} memory={memory} excerpt={memory.text.slice(0, EXCERPT_CHARS)}>
              <span>{placeOf(memory)}</span>
              {memory.pinned && <Badge text="pinned" />}
              {memory.superseded_by && <Badge text="superseded" />}
              <Tags of={memory} />
            </Entry>
          ))}
        </ul>
      )}
    </List>
  );
}

export function placeOf({ repo, branch }: Pick<Memory, 'repo' | 'branch'>): string {
  return [repo ?? 'global', branch].filter(Boolean).join(' @ ');
}

export function Tags({ of }: { of: Memory }): VNode {
  return (
    <>
      {of.tags.map((tag) => (
        <a key={tag} class="badge" href={hrefOf('memories', { tag })}>
          {tag}
        </a>
      ))}
    </>
  );
}

export function Browse({ query }: Address): VNode {
  return (
    <Page
      title="Memories"
      actions={
        <a class="button primary" href={hrefOf('memories/new', { repo: query.repo, kb: query.kb })}>
          New memory
        </a>
      }
    >
      <SearchBar
        label="Search"
        example="Any words, then Enter"
        value={query.q}
        focus={Boolean(query.focus)}
        onSearch={(q) => changeQuery({ q, show: '', tag: '', focus: '' })}
      >
        <PlaceFilters query={query} />
        {!query.q && (
          <Filter
            label="Show"
            name="show"
            query={query}
            choices={[
              ['', 'Current'],
              ['pinned', 'Pinned'],
              ['forgotten', 'Forgotten'],
            ]}
          />
        )}
      </SearchBar>
      {query.tag && (
        <p>
          Tagged <Badge text={query.tag} /> <a href={hrefOf('memories', { ...query, tag: '' })}>Show all</a>
        </p>
      )}
      {query.q ? <Results query={query} /> : <Newest query={query} />}
    </Page>
  );
}
