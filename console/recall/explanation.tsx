// What one prompt got and why, with the buttons that correct it.
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Place } from '../../src/protocol/fields.ts';
import type { LoggedRecall, RecallReport } from '../../src/protocol/recall.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { MemoryLink, repeatsTitle } from '../memories/parts.tsx';
import { Badge, List } from '../ui/layout.tsx';
import { SearchBar } from '../ui/search.tsx';
import { Correct, type Correctable, TargetLink } from './corrections.tsx';
import { evidenceOf, type Judgement, reasonOf } from './verdicts.ts';

const SEARCHED = 8;

interface Candidate extends Judgement {
  id: string;
  uri?: string;
  link: VNode;
  title: string;
  snippet?: string;
}

function Row({ children, ...correct }: Parameters<typeof Correct>[0] & { children: ComponentChildren }): VNode {
  return (
    <li class="judged">
      <div>{children}</div>
      <Correct {...correct} />
    </li>
  );
}

/** Many notes may have one title. */
function Snippet({ title, snippet }: Pick<Candidate, 'title' | 'snippet'>): VNode | null {
  return snippet && !repeatsTitle(snippet, title) ? <p class="excerpt">{snippet}</p> : null;
}

function Found(props: Correctable & { query: string; place: Place; shown: string[] }): VNode {
  const { query, place, shown, ...correctable } = props;
  const found = useRoute('search', { query, limit: SEARCHED, ...place });
  return (
    <List
      from={{ ...found, data: found.data?.results }}
      empty={<p class="quiet">{t('No memory here matches that.')}</p>}
    >
      {(hits) => (
        <ul class="candidates">
          {hits.map((hit) => (
            <Row key={hit.id} id={hit.id} wasShown={shown.includes(hit.id)} {...correctable}>
              <MemoryLink {...hit} />
              <Snippet {...hit} />
            </Row>
          ))}
        </ul>
      )}
    </List>
  );
}

function Finder(props: Correctable & { place: Place; shown: string[] }): VNode {
  const [query, setQuery] = useState<string>();
  if (query === undefined)
    return (
      <button type="button" class="plain finder" onClick={() => setQuery('')}>
        {t('Find a missing memory')}
      </button>
    );
  return (
    <div class="finder">
      <SearchBar label={t('Find a missing memory')} example={t('Any words, then Enter')} focus onSearch={setQuery}>
        <button type="button" onClick={() => setQuery(undefined)}>
          {t('Close')}
        </button>
      </SearchBar>
      {query && <Found query={query} {...props} />}
    </div>
  );
}

function candidatesOf({ results, past_session }: RecallReport): Candidate[] {
  const notes = results.map((hit) => ({ ...hit, link: <MemoryLink {...hit} /> }));
  if (!past_session) return notes;
  return [...notes, { ...past_session, link: <TargetLink memory_id={past_session.id} {...past_session} /> }];
}

interface ExplanationProps extends Omit<Correctable, 'corrections'> {
  report: RecallReport & Partial<LoggedRecall>;
  /** Where to search for what is missing. */
  place: Place;
}

export function Explanation({ report, place, subject, onChange }: ExplanationProps): VNode {
  const { corrections, query_id, phase = 'prompt', used = [] } = report;
  const correctable = { subject, corrections, onChange };
  const candidates = candidatesOf(report);
  const shown = candidates.filter(({ verdict }) => verdict === 'injected');
  const heldBack = candidates.filter((each) => !shown.includes(each));
  const added = corrections.filter(({ memory_id }) => !candidates.some(({ id }) => id === memory_id));
  const [isOpen, setOpen] = useState(
    !query_id ||
      heldBack.some(({ id, corrected }) => corrected || corrections.some(({ memory_id }) => memory_id === id)),
  );

  const rowOf = (candidate: Candidate): VNode => (
    <Row key={candidate.id} id={candidate.id} wasShown={shown.includes(candidate)} {...correctable}>
      {query_id && shown.includes(candidate) && (
        <>
          {used.some((uri) => uri === candidate.uri) ? (
            <Badge text={t('opened')} tone="good" />
          ) : (
            <Badge text={t('shown')} />
          )}{' '}
        </>
      )}
      {candidate.link}
      <Snippet {...candidate} />
      <p class="facts">
        <span class="reason">{reasonOf(candidate)}</span>
        {evidenceOf(candidate, phase).map((text) => (
          <span key={text}>{text}</span>
        ))}
      </p>
    </Row>
  );
  const silence = query_id ? 'Nothing injected.' : 'Nothing would be injected.';
  const noCandidate = report.repo
    ? 'No global memory, and none of this repository, comes close.'
    : 'No global memory comes close.';
  return (
    <>
      {shown.length === 0 && (
        <p class="quiet">
          {t(silence)} {report.results.length === 0 && t(noCandidate)}
        </p>
      )}
      {shown.length + added.length > 0 && (
        <ul class="candidates">
          {shown.map(rowOf)}
          {added.map((correction) => (
            <Row key={correction.id} id={correction.memory_id} {...correctable}>
              <TargetLink {...correction} />
            </Row>
          ))}
        </ul>
      )}
      {heldBack.length > 0 && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>{t('{count} held back', { count: heldBack.length })}</summary>
          <ul class="candidates">{heldBack.map(rowOf)}</ul>
        </details>
      )}
      <Finder place={place} shown={shown.map(({ id }) => id)} {...correctable} />
    </>
  );
}
