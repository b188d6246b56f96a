import type { VNode } from 'preact';
import type { AgentChange, Proposal } from '../../src/protocol/proposals.ts';
import { CHANGE_VERBS, pinClause } from '../../src/protocol/change-verbs.ts';
import { revealHidden } from '../../src/protocol/text.ts';
import { call } from '../api.ts';
import { useListing } from '../loading.ts';
import { Button } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, List, Section, Time } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';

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

export function Proposals(): VNode {
  const proposals = useListing('listProposals', {});
  const decide = ({ id, change }: Proposal, decision: 'accept' | 'reject'): Promise<unknown> =>
    call('decideProposal', { id, decision, force: change?.is_outdated }).finally(proposals.reload);
  return (
    <Section title="Proposals">
      <List
        from={proposals}
        empty={
          <Empty title="No proposals">
            An agent's change to your standing orders or to a shared knowledge base waits here. So does what is learnt
            from observations: see `memhub observation --help`.
          </Empty>
        }
      >
        {(items) => (
          <ul class="card entries">
            {items.map((proposal) => (
              <li key={proposal.id}>
                <header>
                  <p class="facts">
                    <Badge text={proposal.reason} /> <Time of={proposal.created_at} />
                  </p>
                  <div class="actions">
                    <Button onPress={() => decide(proposal, 'accept')}>Accept</Button>
                    <Button onPress={() => decide(proposal, 'reject')}>Reject</Button>
                  </div>
                </header>
                {proposal.change ? (
                  <Change {...proposal} change={proposal.change} />
                ) : (
                  <div class="text">{revealHidden(proposal.text)}</div>
                )}
              </li>
            ))}
          </ul>
        )}
      </List>
    </Section>
  );
}
