// What needs the user. Nothing here counts or scans the memories, so it is as quick in a large hub as in a small one.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteInput } from '../../src/protocol/routes.ts';
import type { Concern } from '../../src/protocol/tending.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import { type Listing, useListing, usePages, useRoute } from '../loading.ts';
import { useReloadOnChange } from '../memories/changes.ts';
import { Concerns } from '../memories/concerns.tsx';
import { Entry } from '../memories/entry.tsx';
import { Proposals } from '../memories/proposals.tsx';
import { List, Page, Section, Time } from '../ui/layout.tsx';
import { Empty, Loaded, Problem, Sentence } from '../ui/messages.tsx';
import { OutOfStepNotice } from './own-hub.tsx';

const STEP = 5;

function useConcerns(about: RouteInput<'listConcerns'>['about']): Listing<Concern> & { reload(): void } {
  const [limit, setLimit] = useState(STEP);
  const { data, error, last, reload } = usePages(about, async () => ({
    ...(await call('listConcerns', { about, limit })),
    next_cursor: null,
  }));
  return { data, error, reload, more: last?.has_more ? () => (setLimit(limit + STEP), reload()) : undefined };
}

function ConcernSection({ title, about, from }: { title: Phrase; about: Phrase; from: Listing<Concern> }): VNode {
  return (
    <Section title={t(title)} about={t(about)}>
      <List from={from} empty={<></>}>
        {(items) => <Concerns items={items} />}
      </List>
    </Section>
  );
}

function Welcome(): VNode {
  const link = (page: string, text: Phrase): VNode => <a href={hrefOf(page)}>{t(text)}</a>;
  return (
    <Section title={t('No memories yet')} about={t('What you save here, all of your coding agents remember.')}>
      <ol class="card steps">
        <li>
          <strong>{t('Connect your agents')}</strong>
          <Sentence
            of="Run `memhub setup` on this hub’s machine. For any other, {link}."
            values={{ link: link('install', 'get the commands') }}
          />
        </li>
        <li>
          <strong>{t('Save something')}</strong>
          <Sentence
            of="Tell an agent “remember that…”, bring notes in with `memhub import`, or {link}."
            values={{ link: link('memories/new', 'write the first one') }}
          />
        </li>
        <li>
          <strong>{t('See it come back')}</strong>
          <Sentence
            of="Ask about it in a new session, and then {link}."
            values={{ link: link('recall', 'see what your prompt got') }}
          />
        </li>
      </ol>
    </Section>
  );
}

function Gaps(): VNode | null {
  const gaps = useRoute('listGaps', { all: true, limit: STEP }).data?.items;
  if (!gaps?.length) return null;
  return (
    <Section
      title={t('Asked for, and not known')}
      about={t('Searches that found nothing. A note would answer the next one.')}
    >
      <ul class="card entries">
        {gaps.map(({ query, count, last_asked_at }) => (
          <li key={query}>
            <p class="excerpt">{query}</p>
            <p class="facts">
              <span>{t('asked once|asked {count} times', { count })}</span>
              <Time of={last_asked_at} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Calm(): VNode {
  const latest = useRoute('listMemories', { all: true, limit: STEP });
  useReloadOnChange(latest);
  return (
    <Loaded from={latest}>
      {({ items }) =>
        items.length === 0 ? (
          <Welcome />
        ) : (
          <>
            <Empty title={t('Nothing needs you')}>{t('No proposal waits, and no note is stale or in conflict.')}</Empty>
            <Section title={t('Latest changes')} actions={<a href={hrefOf('memories')}>{t('See all')}</a>}>
              <ul class="card entries">
                {items.map((row) => (
                  <Entry key={row.id} row={row} />
                ))}
              </ul>
            </Section>
            <Gaps />
          </>
        )
      }
    </Loaded>
  );
}

export function Home(): VNode {
  const approvals = useListing('listProposals', { by_agent: true, limit: STEP });
  const proposals = useListing('listProposals', { by_agent: false, limit: STEP });
  const [conflicts, stale] = [useConcerns('conflicts'), useConcerns('stale')];
  const lists = [approvals, conflicts, proposals, stale];
  const has = ({ data = [] }: Listing<unknown>): boolean => data.length > 0;
  useReloadOnChange(...lists);
  // All appear at once, so that no button moves under the pointer.
  const isLoaded = lists.every(({ data, error }) => data ?? error);
  const error = lists.find((list) => list.error && !has(list))?.error;
  return (
    <Page
      title={t('Home')}
      actions={
        <a class="button primary" href={hrefOf('memories/new')}>
          {t('New memory')}
        </a>
      }
    >
      <OutOfStepNotice />
      <Loaded from={{ data: isLoaded || undefined }}>
        {() => (
          <>
            <Problem error={error} />
            {has(approvals) && (
              <Proposals
                title={t('Approvals')}
                about={t('An agent may not make these changes without you.')}
                proposals={approvals}
              />
            )}
            {has(conflicts) && (
              <ConcernSection
                title="Conflicting notes"
                about="The one that you do not keep is forgotten, and can be restored."
                from={conflicts}
              />
            )}
            {has(proposals) && (
              <Proposals title={t('Proposals')} about={t('What you accept becomes a memory.')} proposals={proposals} />
            )}
            {has(stale) && (
              <ConcernSection
                title="Stale notes"
                about="A note is stale when a file or a symbol that it names is gone or has moved."
                from={stale}
              />
            )}
            {!error && !lists.some(has) && <Calm />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
