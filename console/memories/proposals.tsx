import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { AgentChange, Lesson, Proposal } from '../../src/protocol/proposals.ts';
import { CHANGE_VERBS, pinClause } from '../../src/protocol/change-verbs.ts';
import { counted, revealHidden } from '../../src/protocol/text.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { useListing } from '../loading.ts';
import { Button, Form, useFocus } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, List, Section, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';

/** Sooner than this after a decision, a key or a button was pressed twice: it is not meant for another proposal. */
const UNSEEN_MS = 400;

type Decide = (decision: 'accept' | 'reject', text?: string) => Promise<void>;

function Change({ change, text, repo }: Proposal & { change: AgentChange }): VNode {
  const { action, uri, title, kb_name, origin, supersedes, pinned, current = '', is_outdated } = change;
  return (
    <>
      <p>
        An agent ({revealHidden(origin)}) asks to {CHANGE_VERBS[action]} <code>{revealHidden(uri)}</code> for{' '}
        {repo ?? 'every project'}
        {kb_name && `, in ${kb_name}`}
        {pinClause(pinned)}
        {supersedes && `, and to retire ${supersedes}`}.
        {is_outdated && <strong> It has changed since. Accepting it would undo that change.</strong>}
      </p>
      {!text.includes(title.replace(/…$/, '')) && <strong>{revealHidden(title)}</strong>}
      <Diff from={revealHidden(current)} to={revealHidden(text)} />
    </>
  );
}

function Source({ evidence, said_by, said_at, agent, session_id, turn, cues, files }: Lesson): VNode {
  return (
    <dl class="source">
      <dt>{said_by === 'user' ? 'You said' : 'The agent said'}</dt>
      <dd>
        <q>{revealHidden(evidence)}</q>
      </dd>
      {cues.length > 0 && <dt>Cues</dt>}
      {cues.length > 0 && <dd>{revealHidden(cues.join(' · '))}</dd>}
      {files.length > 0 && <dt>Files</dt>}
      {files.length > 0 && <dd>{revealHidden(files.join(', '))}</dd>}
      <dt>Session</dt>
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
      submit="Save and accept"
      onSubmit={(values) => decide('accept', values.text === text ? undefined : values.text)}
      actions={<Button onPress={onCancel}>Cancel</Button>}
    >
      <textarea
        name="text"
        aria-label="Text"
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
  outcome?: Proposal;
  hasKeys: boolean;
  isCurrent: boolean;
  decide: Decide;
  onSkip(): void;
}

/** A decided one stays in its place, so that a second click cannot land on the next. */
function Entry({ proposal, outcome, isCurrent, hasKeys, decide, onSkip }: EntryProps): VNode {
  const { reason, repo, created_at, change, lesson } = proposal;
  const [isEditing, setEditing] = useState(false);
  const action = (key: string, label: string, onPress: () => unknown): VNode => (
    <Button shortcut={hasKeys ? key : undefined} onPress={onPress}>
      {label} {isCurrent && <kbd aria-hidden="true">{key}</kbd>}
    </Button>
  );
  return (
    <li class={outcome && 'decided'} aria-current={isCurrent}>
      <header>
        <p class="facts">
          <Badge text={reason} /> {!change && <span>{repo ?? 'every project'}</span>} <Time of={created_at} />
        </p>
        <div class="actions">
          {outcome && <span role="status">{outcome.status === 'rejected' ? 'Rejected' : 'Accepted'}</span>}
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

export function Proposals(): VNode {
  const proposals = useListing('listProposals', {});
  const [outcomes, setOutcomes] = useState<Record<string, Proposal>>({});
  const [skipped, setSkipped] = useState<string[]>([]);
  const [seen, setSeen] = useState<string>();
  const [list, underWay] = [useRef<HTMLUListElement>(null), useRef(new Set<string>())];
  const decidedAt = useRef(-Infinity);
  const open = (proposals.data ?? []).filter(({ id }) => !outcomes[id]);
  // Skipped ones come round again, in the order in which they were skipped.
  const current = open.toSorted((a, b) => skipped.lastIndexOf(a.id) - skipped.lastIndexOf(b.id))[0]?.id;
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
      const outcome = await call('decideProposal', { id, decision, text, force: change?.is_outdated });
      decidedAt.current = performance.now();
      setOutcomes((earlier) => ({ ...earlier, [id]: outcome }));
    } catch (error) {
      underWay.current.delete(id);
      // It may have been decided elsewhere, or its memory may have changed.
      proposals.reload();
      throw error;
    }
  }
  async function acceptAll(): Promise<void> {
    for (const proposal of inBulk) await decide(proposal, 'accept');
  }

  return (
    <Section
      title="Proposals"
      actions={
        inBulk.length > 1 && (
          <Button question={`Accept ${counted(inBulk.length, 'proposal')}?`} onPress={acceptAll}>
            Accept all {inBulk.length}
          </Button>
        )
      }
    >
      <List
        from={proposals}
        empty={
          <Empty title="No proposals">
            Lessons that `memhub learn` draws from past sessions wait here, with findings from observations, and an
            agent's change to your standing orders or to a shared knowledge base.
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
              />
            ))}
          </ul>
        )}
      </List>
    </Section>
  );
}
