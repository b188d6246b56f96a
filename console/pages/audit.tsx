import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Address, changeQuery } from '../address.ts';
import { Action, Detail } from '../audit/activity.tsx';
import { type Phrase, t } from '../language.ts';
import { useListing } from '../loading.ts';
import { Filter } from '../ui/filters.tsx';
import { Page, Table, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { SearchBar } from '../ui/search.tsx';

const DAY_MS = 86_400_000;

/** The value lists the kinds of action, as the API takes them. */
const KINDS: [value: string, Phrase][] = [
  ['command', 'Matched commands'],
  ['rule', 'Rules'],
  ['memory,document,proposal,session', 'Memories'],
  ['knowledge_base,member,kb', 'Knowledge bases'],
  ['user,key', 'Users and keys'],
  ['task', 'Tasks'],
];
const PERIODS: [days: string, Phrase][] = [
  ['1', 'The last 24 hours'],
  ['7', 'The last 7 days'],
  ['30', 'The last 30 days'],
];

function sinceOf(days?: string): string | undefined {
  return PERIODS.some(([each]) => each === days)
    ? new Date(Date.now() - Number(days) * DAY_MS).toISOString()
    : undefined;
}

export function Audit({ query }: Address): VNode {
  const { q, kind, days } = query;
  const since = useMemo(() => sinceOf(days), [days]);
  const choicesOf = (pairs: [string, Phrase][]): [string, string][] => [
    ['', t('All')],
    ...pairs.map(([value, phrase]): [string, string] => [value, t(phrase)]),
  ];
  return (
    <Page
      title={t('Audit')}
      about={t('What was done with your account and keys, and the commands that your rules matched.')}
    >
      <SearchBar
        label={t('Search')}
        example={t('A command, a rule, a memory or a key')}
        value={q}
        onSearch={(words) => changeQuery({ q: words })}
      >
        <Filter label={t('Kind')} name="kind" query={query} choices={choicesOf(KINDS)} />
        <Filter label={t('Period')} name="days" query={query} choices={choicesOf(PERIODS)} />
      </SearchBar>
      <Table
        from={useListing('listActivities', { query: q, action: kind?.split(','), since })}
        empty={
          <Empty title={q || kind || since ? t('Nothing matches these filters') : t('Nothing has happened yet')} />
        }
        columns={{
          [t('When')]: ({ created_at }) => <Time of={created_at} />,
          [t('Action')]: (activity) => <Action {...activity} />,
          [t('Detail')]: (activity) => <Detail {...activity} />,
          [t('Key')]: ({ detail }) => String(detail.key ?? ''),
        }}
      />
    </Page>
  );
}
