// One past session. Its address adds `by` (the agent) and `turn` to the search that led here.
import type { VNode } from 'preact';
import type { Page as Paged } from '../../src/protocol/fields.ts';
import type { EntryKind, PastSession, SessionHit, SessionText } from '../../src/protocol/history.ts';
import { type Address, go, hrefOf, type Query } from '../address.ts';
import { call } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import { usePages } from '../loading.ts';
import { Button, Copyable } from '../ui/controls.tsx';
import { Badge, List, Page, Section, Time } from '../ui/layout.tsx';
import { Empty, Loaded, toast } from '../ui/messages.tsx';

const HEADINGS: Record<EntryKind, Phrase> = {
  asked: 'You asked',
  planned: 'Plan',
  said: 'Along the way',
  concluded: 'Answer',
  fixed: 'A failure and its fix',
};

type Entry = SessionText['entries'][number];

/** Opens at the matching turn, if words were matched. */
export function hrefOfHit({ session_id, agent, turn, score }: SessionHit, search: Query): string {
  const from = score !== undefined && turn > 0 ? String(turn) : undefined;
  return hrefOf(`history/${encodeURIComponent(session_id)}`, { ...search, by: agent, turn: from });
}

export function SessionFacts({ of }: { of: PastSession }): VNode {
  return (
    <p class="facts">
      <Badge text={of.agent} />
      <span>{[of.repo ?? t('home folder'), of.branch].filter(Boolean).join(' @ ')}</span>
      <span>{t('{count} turn|{count} turns', { count: of.turns })}</span>
      <Time of={of.ended_at} />
    </p>
  );
}

async function read(id: string, agent: string | undefined, from_turn: number): Promise<SessionText & Paged<Entry>> {
  const text = await call('readPastSession', { session_id: decodeURIComponent(id), agent, from_turn });
  return { ...text, items: text.entries, next_cursor: text.next_turn?.toString() ?? null };
}

async function forget({ session_id, agent }: PastSession, search: Query): Promise<void> {
  const { backups } = await call('forgetPastSession', { session_id, agent });
  toast(
    backups?.length
      ? t('Forgotten. These backups may still hold it: {backups}', { backups: backups.join(', ') })
      : t('Forgotten.'),
  );
  go('history', search);
}

function Entries({ entries }: { entries: Entry[] }): VNode {
  return (
    <ol class="card entries">
      {entries.map(({ turn, at, kind, text }, index) => (
        <li key={index} class={kind}>
          <p class="facts">
            <strong>{t(HEADINGS[kind])}</strong>
            {turn !== entries[index - 1]?.turn && (
              <>
                <span>{t('turn {number}', { number: turn + 1 })}</span>
                <Time of={at} />
              </>
            )}
          </p>
          <div class="text">{text}</div>
        </li>
      ))}
    </ol>
  );
}

function Files({ files, repo }: SessionText): VNode | null {
  if (files.length === 0) return null;
  return (
    <details class="card">
      <summary>
        {t('{count} file, {edited} edited|{count} files, {edited} edited', {
          count: files.length,
          edited: files.filter(({ edited }) => edited).length,
        })}
      </summary>
      {files.map(({ path, edited }) => (
        <p key={path}>
          <a
            href={hrefOf('history', { file: path, repo: repo ?? undefined })}
            title={t('Sessions that touched this file')}
          >
            <code>{path}</code>
          </a>{' '}
          {edited && <Badge text={t('edited')} />}
        </p>
      ))}
    </details>
  );
}

export function PastSessionPage({ id, query: { by, turn, ...search } }: Address): VNode {
  const from = Math.max(0, Math.trunc(Number(turn)) || 0);
  const entries = usePages([id, by, from], (cursor) => read(id!, by, Number(cursor ?? from)));
  return (
    <Loaded from={entries.last ? { data: entries.last } : { error: entries.error }}>
      {(session) => (
        <Page
          title={session.title}
          actions={
            <Button
              look="danger"
              question={t(
                "Erase this session from memhub, and never read it again? That cannot be undone. The agent's own transcript stays.",
              )}
              onPress={() => forget(session, search)}
            >
              {t('Forget')}
            </Button>
          }
        >
          <SessionFacts of={session} />
          <Section title={t('Resume')} about={t('Run this on the machine where the session took place.')}>
            <Copyable text={session.resume} />
          </Section>
          <Files {...session} />
          <Section
            title={from > 0 ? t('From turn {number}', { number: from + 1 }) : t('Turns')}
            actions={from > 0 && <a href={hrefOf(`history/${id}`, { ...search, by })}>{t('Read from the start')}</a>}
          >
            <List from={entries} empty={<Empty title={t('No text is kept from here on')} />}>
              {(items) => <Entries entries={items} />}
            </List>
          </Section>
        </Page>
      )}
    </Loaded>
  );
}
