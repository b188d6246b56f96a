// Deciding on proposals: one key for each on a terminal, or several at once.
import { type HubClient, SLOW } from '../client/hub-client.ts';
import { purgingHome } from '../client/purge-home.ts';
import { describeError, MemhubError } from '../protocol/errors.ts';
import type { DecidedProposal, Proposal } from '../protocol/proposals.ts';
import type { RouteInput } from '../protocol/routes.ts';
import { counted } from '../protocol/text.ts';
import { editAndSave, findEditor } from './editor.ts';
import { readKey } from './keys.ts';
import { bold, dim, lines, MARKS } from './style.ts';
import { messages } from './terminal.ts';
import { decidedText, proposalText, type Reviewed } from './text/proposals.ts';

type Decision = RouteInput<'decideProposal'>;

export function decide(hub: HubClient, request: Decision): Promise<DecidedProposal> {
  if (request.decision === 'reject') return hub.call('decideProposal', request);
  return purgingHome(hub, (asked) => hub.call('decideProposal', { ...request, ...asked }, SLOW));
}

export async function openProposals(hub: HubClient): Promise<Proposal[]> {
  const all: Proposal[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await hub.call('listProposals', { limit: 1000, cursor });
    all.push(...page.items);
    cursor = page.next_cursor;
  }
  return all;
}

/** Each decision is stored at once, so leaving loses nothing. */
export async function reviewProposals(hub: HubClient, proposals: Proposal[]): Promise<Reviewed> {
  const reviewed = { accepted: 0, rejected: 0, left: proposals.length };
  /** False if the proposal is still open. */
  async function settle(deciding: Promise<DecidedProposal>): Promise<boolean> {
    try {
      const decided = await deciding;
      reviewed[decided.status === 'rejected' ? 'rejected' : 'accepted']++;
      messages.log(decidedText(decided));
    } catch (error) {
      const { code, message, hint } = describeError(error);
      messages.log(lines(`${MARKS.fail} ${message}`, hint));
      // Otherwise it was decided elsewhere.
      if (code !== 'not_found') return false;
    }
    reviewed.left--;
    return true;
  }

  const queue = [...proposals];
  for (let proposal = queue[0]; proposal; proposal = queue[0]) {
    const { id, change } = proposal;
    // An agent's change is never accepted unseen.
    const rest = queue.filter((each) => !each.change);
    const choices = {
      a: 'accept',
      r: 'reject',
      ...(!change && { e: 'edit' }),
      s: 'skip',
      ...(!change && rest.length > 1 && { A: `accept all ${rest.length}` }),
      q: 'quit',
    };
    const place = `${proposals.indexOf(proposal) + 1} of ${proposals.length}`;
    messages.log(`\n${proposalText(proposal, place)}`);
    const key = await ask(choices);
    if (!key) break;
    if (key === 'A') {
      if ((await ask({ y: `accept ${counted(rest.length, 'proposal')}`, n: 'go back' })) !== 'y') continue;
      for (const each of rest)
        if (await settle(decide(hub, { id: each.id, decision: 'accept' }))) queue.splice(queue.indexOf(each), 1);
        else break;
      continue;
    }
    const decision = { id, decision: key === 'r' ? 'reject' : 'accept', force: change?.is_outdated } as const;
    if (key === 's' || (await settle(key === 'e' ? acceptEdited(hub, proposal) : decide(hub, decision)))) queue.shift();
  }
  return reviewed;
}

function ask(choices: Record<string, string>): Promise<string | undefined> {
  const legend = Object.entries(choices).map(([key, meaning]) => `${bold(key)} ${dim(meaning)}`);
  return readKey(legend.join('  '), Object.keys(choices));
}

function acceptEdited(hub: HubClient, { id, text }: Proposal): Promise<DecidedProposal> {
  return editAndSave({
    editor: findEditor()!,
    text,
    async save(edited) {
      if (edited === '') throw new MemhubError('cancelled', 'The text was emptied.');
      return decide(hub, { id, decision: 'accept', text: edited === text ? undefined : edited });
    },
    retryHint: () => 'The proposal is still open.',
  });
}
