import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { LoggedRecall, Phase } from '../../src/protocol/recall.ts';
import { type Address, changeQuery } from '../address.ts';
import { type Phrase, t } from '../language.ts';
import { useListing, useRoute } from '../loading.ts';
import { Corrections } from '../recall/corrections.tsx';
import { Explanation } from '../recall/explanation.tsx';
import { useAgentChoices } from '../recall/place.tsx';
import { Summary } from '../recall/summary.tsx';
import { TryPrompt, useReloadAfter } from '../recall/try-prompt.tsx';
import { PHASES } from '../recall/verdicts.ts';
import { Filter } from '../ui/filters.tsx';
import { Badge, List, Page, Section, Time } from '../ui/layout.tsx';
import { Empty, Loaded, Prose } from '../ui/messages.tsx';
import { SearchBar } from '../ui/search.tsx';

const USUAL_DAYS = 14;
const PERIODS = [7, USUAL_DAYS, 30];

const NOT_KEPT: Record<Phase, Phrase> = {
  prompt:
    'Its text was not kept, so a correction holds only for the very same prompt. `memhub config set log_prompts always` keeps it.',
  error: 'A command failed. Its error is not kept.',
  file: 'An agent touched a file.',
  command: 'An agent ran a command.',
};

/** Local midnights, up to today's. */
function lastDays(count: number): Date[] {
  const today = new Date();
  return Array.from(
    { length: count },
    (_, index) => new Date(today.getFullYear(), today.getMonth(), today.getDate() + 1 + index - count),
  );
}

function Entry({ of, onChange }: { of: LoggedRecall; onChange(): void }): VNode {
  const { query_id, phase = 'prompt', prompt, is_follow_up, agent, repo, branch, created_at } = of;
  const isSilent = of.injected.length === 0 && of.past_session?.verdict !== 'injected';
  const place = { repo: repo ?? undefined, branch: branch ?? undefined };
  return (
    <li class="explained">
      <p class={prompt ? 'text prompt' : 'quiet'}>{prompt || <Prose text={t(NOT_KEPT[phase])} />}</p>
      <p class="facts">
        <span>{agent ?? t('unknown')}</span>
        <span>{[repo ?? t('no repository'), branch].filter(Boolean).join(' @ ')}</span>
        <Time of={created_at} />
        {is_follow_up && <span>{t("read with the agent's message before it")}</span>}
        {isSilent && <Badge text={t('silent')} />}
      </p>
      <Explanation report={of} place={place} subject={{ query_id }} onChange={onChange} />
    </li>
  );
}

export function Recall({ query }: Address): VNode {
  const period = PERIODS.find((count) => String(count) === query.days) ?? USUAL_DAYS;
  const phase = (Object.keys(PHASES).find((each) => each === query.kind) ?? 'prompt') as Phase;
  const days = useMemo(() => lastDays(period), [period, new Date().toDateString()]);
  const filter = { since: days[0]!.toISOString(), agent: query.agent, phase, query: query.q };
  const summary = useRoute('summariseRecalls', { ...filter, utc_offset: -new Date().getTimezoneOffset() });
  const entries = useListing('listRecalls', { ...filter, limit: 20 });
  const corrections = useListing('listCorrections', { limit: 10 });
  const agents = useAgentChoices();
  const [changes, setChanges] = useState(0);
  const onChange = (): void => setChanges((count) => count + 1);
  useReloadAfter(changes, () => (entries.reload(), corrections.reload()));

  const empty =
    agents.length > 0 || query.q ? (
      <Empty title={t('Nothing in this period')}>{t('Try a longer period, other words or another kind.')}</Empty>
    ) : (
      <Empty title={t('No prompts yet')}>
        {t('Connect an agent with `memhub setup`. Each prompt then appears here.')}
      </Empty>
    );
  return (
    <Page
      title={t('Recall')}
      about={t('What your prompts recalled and why. Correct it, and recall follows. Only you see this.')}
    >
      <TryPrompt query={query} changes={changes} onChange={onChange} />
      <SearchBar
        label={t('Search the log')}
        example={t('Any words, then Enter')}
        value={query.q}
        onSearch={(q) => changeQuery({ q })}
      >
        <Filter
          label={t('Kind')}
          name="kind"
          query={{ kind: phase }}
          choices={Object.entries(PHASES).map(([each, name]) => [each, t(name)])}
        />
        <Filter
          label={t('Period')}
          name="days"
          query={{ days: String(period) }}
          choices={PERIODS.map((count) => [String(count), t('{count} days', { count })])}
        />
        <Filter label={t('Agent')} name="agent" query={query} choices={[['', t('All')], ...agents]} />
      </SearchBar>
      <Loaded from={summary}>
        {(totals) => totals.by_hour.length > 0 && <Summary days={days} phase={phase} {...totals} />}
      </Loaded>
      <Section
        title={t(PHASES[phase])}
        about={phase === 'prompt' ? undefined : t('Only those that recalled something are logged.')}
      >
        <List from={entries} empty={empty}>
          {(items) => (
            <ul class="card entries">
              {items.map((entry) => (
                <Entry key={entry.query_id} of={entry} onChange={onChange} />
              ))}
            </ul>
          )}
        </List>
      </Section>
      <Corrections from={corrections} onChange={onChange} />
    </Page>
  );
}
