import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { AgentChange, DecidedProposal, Lesson, Proposal } from '../../src/protocol/proposals.ts';
import { revealHidden } from '../../src/protocol/text.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import type { Listing } from '../loading.ts';
import { Button, Form, useFocus } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, List, Section, Time } from '../ui/layout.tsx';
import { Empty, Sentence, toast } from '../ui/messages.tsx';
import { announceChange } from './changes.ts';

/** Sooner than this after a decision, a key or a button was pressed twice: it is not meant for another proposal. */
const UNSEEN_MS = 400;

const REASONS: Record<Proposal['reason'], Phrase> = {
  lesson: 'lesson',
  resolved_failure: 'resolved failure',
  recurring_failure: 'recurring failure',
  recurring_command: 'recurring command',
  standing_orders: 'standing orders',
  shared: 'shared',
};

const REQUESTS: Record<AgentChange['action'], Phrase> = {
  save: 'An agent ({origin}) asks to save {uri} for {place}.',
  forget: 'An agent ({origin}) asks to forget {uri} for {place}.',
  purge: 'An agent ({origin}) asks to erase {uri} for good, for {place}.',
};

type Decide = (decision: 'accept' | 'reject', text?: string) => Promise<void>;

function Change({ change, text, repo }: Proposal & { change: AgentChange }): VNode {
  const { action, uri, title, kb_name, origin, supersedes, pinned, current = '', is_outdated } = change;
  const request = {
    origin: revealHidden(origin),
    uri: <code>{revealHidden(uri)}</code>,
    place: repo ?? t('every project'),
  };
  const details = [
    kb_name && t('It is in the knowledge base “{name}”.', { name: kb_name }),
    pinned !== undefined && t(pinned ? 'It would be pinned to the start of every session.' : 'It would be unpinned.'),
    supersedes && t('It would retire {uri}.', { uri: supersedes }),
  ];
  return (
    <>
      <p>
        <Sentence of={REQUESTS[action]} values={request} /> {details.filter(Boolean).join(' ')}
        {is_outdated && <strong> {t('It has changed since. Accepting it would undo that change.')}</strong>}
      </p>
      {!text.includes(title.replace(/…$/, '')) && <strong>{revealHidden(title)}</strong>}
      <Diff from={revealHidden(current)} to={revealHidden(text)} />
    </>
  );
}

function Source({ evidence, said_by, said_at, agent, session_id, turn, cues, files }: Lesson): VNode {
  return (
    <dl class="source">
      <dt>{t(said_by === 'user' ? 'You said' : 'The agent said')}</dt>
      <dd>
        <q>{revealHidden(evidence)}</q>
      </dd>
      {cues.length > 0 && <dt>{t('Cues')}</dt>}
      {cues.length > 0 && <dd>{revealHidden(cues.join(' · '))}</dd>}
      {files.length > 0 && <dt>{t('Files')}</dt>}
      {files.length > 0 && <dd>{revealHidden(files.join(', '))}</dd>}
      <dt>{t('Session')}</dt>
      <dd>
        <a href={hrefOf(`history/${encodeURIComponent(session_id)}`, { by: agent, turn: String(turn) })}>
          {session_id}
        </a>{' '}
        ({agent}, <Time of={said_at} />)
      </dd>
    </dl>
  );
}

function Editor({ text, decide, onCancel }: { text: string; decide: Decide; onCancel(): void }): VNode {
  return (
    <Form
      submit={t('Save and accept')}
      onSubmit={(values) => decide('accept', values.text === text ? undefined : values.text)}
      actions={<Button onPress={onCancel}>{t('Cancel')}</Button>}
    >
      <textarea
        name="text"
        aria-label={t('Text')}
        class="short"
        required
        defaultValue={text}
        ref={useFocus<HTMLTextAreaElement>()}
      />
    </Form>
  );
}

interface EntryProps {
  proposal: Proposal;
  /** What became of it. */
  outcome?: DecidedProposal;
  hasKeys: boolean;
  isCurrent: boolean;
  decide: Decide;
  onSkip(): void;
  onReopen(undo: string): unknown;
}

/** A decided one stays in its place, so that a second click cannot land on the next. */
function Entry({ proposal, outcome, isCurrent, hasKeys, decide, onSkip, onReopen }: EntryProps): VNode {
  const { reason, repo, created_at, change, lesson } = proposal;
  const [isEditing, setEditing] = useState(false);
  const action = (key: string, label: Phrase, onPress: () => unknown): VNode => (
    <Button shortcut={hasKeys ? key : undefined} onPress={onPress}>
      {t(label)} {isCurrent && <kbd aria-hidden="true">{key}</kbd>}
    </Button>
  );
  return (
    <li class={outcome && 'decided'} aria-current={isCurrent}>
      <header>
        <p class="facts">
          <Badge text={t(REASONS[reason])} /> {!change && <span>{repo ?? t('every project')}</span>}{' '}
          <Time of={created_at} />
        </p>
        <div class="actions">
          {outcome && <span role="status">{t(outcome.status === 'rejected' ? 'Rejected' : 'Accepted')}</span>}
          {outcome?.undo && <Button onPress={() => onReopen(outcome.undo!)}>{t('Reopen')}</Button>}
          {!outcome && !isEditing && (
            <>
              {action('a', 'Accept', () => decide('accept'))}
              {action('r', 'Reject', () => decide('reject'))}
              {!change && action('e', 'Edit', () => setEditing(true))}
              {isCurrent && action('s', 'Skip', onSkip)}
            </>
          )}
        </div>
      </header>
      {change ? (
        <Change {...proposal} change={change} />
      ) : isEditing && !outcome ? (
        <Editor text={proposal.text} decide={decide} onCancel={() => setEditing(false)} />
      ) : (
        <div class="text">{revealHidden((outcome ?? proposal).text)}</div>
      )}
      {lesson && <Source {...lesson} />}
    </li>
  );
}

interface ProposalsProps {
  title: string;
  about?: string;
  proposals: Listing<Proposal> & { reload(): void };
  /** Lets single keys decide, which suits only a page that was opened for that. */
  withKeys?: boolean;
}

export function Proposals({ title, about, proposals, withKeys }: ProposalsProps): VNode {
  const [outcomes, setOutcomes] = useState<Record<string, DecidedProposal | undefined>>({});
  const [skipped, setSkipped] = useState<string[]>([]);
  const [seen, setSeen] = useState<string>();
  const [list, underWay] = [useRef<HTMLUListElement>(null), useRef(new Set<string>())];
  const decidedAt = useRef(-Infinity);
  const open = (proposals.data ?? []).filter(({ id }) => !outcomes[id]);
  // Skipped ones come round again, in the order in which they were skipped.
  const next = open.toSorted((a, b) => skipped.lastIndexOf(a.id) - skipped.lastIndexOf(b.id))[0]?.id;
  const current = withKeys ? next : undefined;
  // An agent's change is never accepted in bulk.
  const inBulk = open.filter(({ change }) => !change);

  useEffect(() => {
    if (seen) list.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
    const timer = setTimeout(() => setSeen(current), UNSEEN_MS);
    return () => clearTimeout(timer);
  }, [current]);

  async function decide({ id, change }: Proposal, ...[decision, text]: Parameters<Decide>): Promise<void> {
    if (underWay.current.has(id)) return;
    underWay.current.add(id);
    try {
      const outcome = await call('decideProposal', { id, decision, text, force: change?.is_outdated, with_undo: true });
      decidedAt.current = performance.now();
      setOutcomes((earlier) => ({ ...earlier, [id]: outcome }));
      if (outcome.undo) toast(t('The proposal was rejected.'), { undo: () => reopen(id, outcome.undo!) });
    } catch (error) {
      underWay.current.delete(id);
      // It may have been decided elsewhere, or its memory may have changed.
      proposals.reload();
      throw error;
    }
  }
  async function reopen(id: string, undo: string): Promise<void> {
    await call('undo', { undo });
    underWay.current.delete(id);
    decidedAt.current = -Infinity;
    setOutcomes((earlier) => ({ ...earlier, [id]: undefined }));
    announceChange();
    toast(t('Undone.'));
  }
  async function acceptAll(): Promise<void> {
    for (const proposal of inBulk) await decide(proposal, 'accept');
  }

  return (
    <Section
      title={title}
      about={about}
      actions={
        inBulk.length > 1 && (
          <Button question={t('Accept {count} proposals?', { count: inBulk.length })} onPress={acceptAll}>
            {t('Accept all {count}', { count: inBulk.length })}
          </Button>
        )
      }
    >
      <List
        from={proposals}
        empty={
          <Empty title={t('No proposals')}>
            {t(
              "Lessons that `memhub learn` draws from past sessions wait here, with findings from observations, and an agent's change to your standing orders or to a shared knowledge base.",
            )}
          </Empty>
        }
      >
        {(items) => (
          <ul class="card entries proposals" ref={list}>
            {items.map((proposal) => (
              <Entry
                key={proposal.id}
                proposal={proposal}
                outcome={outcomes[proposal.id]}
                isCurrent={proposal.id === current}
                hasKeys={proposal.id === current && seen === current}
                decide={async (...decision) => {
                  if (performance.now() - decidedAt.current >= UNSEEN_MS) await decide(proposal, ...decision);
                }}
                onSkip={() => setSkipped([...skipped, proposal.id])}
                onReopen={(undo) => reopen(proposal.id, undo)}
              />
            ))}
          </ul>
        )}
      </List>
    </Section>
  );
}
