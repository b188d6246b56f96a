import type { HubClient } from '../../client/hub-client.ts';
import { describeError } from '../../protocol/errors.ts';
import type { RefFailure } from '../../protocol/memories.ts';
import type { DecidedProposal } from '../../protocol/proposals.ts';
import { counted } from '../../protocol/text.ts';
import { defineCommand, type Group } from '../command.ts';
import { PAGING } from '../options.ts';
import { usageError, wholeNumber } from '../parse.ts';
import { decide, openProposals, reviewProposals } from '../review-proposals.ts';
import type { Session } from '../session.ts';
import { refsIn, several, type Several, severalText } from '../several.ts';
import { dim, indented, lines } from '../style.ts';
import { hasTerminal, messages } from '../terminal.ts';
import { changeText, decidedText, proposalsText, proposalText, reviewedText } from '../text/proposals.ts';

const IDS = {
  id: { type: 'positional', required: false, description: 'From `memhub proposal`; one or several' },
  all: { type: 'boolean', description: "Every lesson and finding, of every project. Agents' changes stay" },
} as const;
const NONE_OPEN = 'No proposal is open.';

type Decided = DecidedProposal | (Several<DecidedProposal> & { changes_left: number });

export const list = defineCommand({
  purpose: 'List what waits for your decision.',
  args: PAGING,
  examples: ['memhub proposal'],
  run: async ({ args: { limit, cursor }, drainedWorkspace }) =>
    (await drainedWorkspace()).hub.call('listProposals', { limit: wholeNumber(limit, 'limit'), cursor }),
  text: ({ items, next_cursor }) =>
    lines(proposalsText(items) || NONE_OPEN, next_cursor && dim(`More: memhub proposal list --cursor ${next_cursor}`)),
});

const review = defineCommand({
  purpose: 'Go through the proposals with one key for each: accept, reject, edit, skip, or accept all.',
  args: {},
  examples: ['memhub proposal review'],
  async run({ json, drainedWorkspace }) {
    if (json || !hasTerminal())
      throw usageError('A review needs a terminal, and no --json.', 'Use `memhub proposal accept` or `reject`.');
    const { hub } = await drainedWorkspace();
    return reviewProposals(hub, await openProposals(hub));
  },
  text: (reviewed) => (Object.values(reviewed).some(Boolean) ? reviewedText(reviewed) : NONE_OPEN),
});

export const accept = defineCommand({
  purpose: "Apply proposals. On a terminal, an agent's change is shown first.",
  args: {
    ...IDS,
    text: { type: 'string', description: 'Save a lesson or a finding with this text in place of its own' },
    force: { type: 'boolean', description: 'Also if the memory has changed since it was proposed' },
  },
  takesWords: true,
  examples: ['memhub proposal accept ID', 'memhub proposal accept --all --yes'],
  async run({ args, ...session }) {
    if (args.text && (!args.id || refsIn(args.id).length > 1))
      throw usageError('--text is for one proposal.', 'Give one id.');
    return decideEach('Accept', args, session, async (hub, id) => {
      // The agent that named this command may have described the change falsely.
      const shown = session.interactive ? await hub.call('getProposal', { id }) : undefined;
      if (shown?.change) {
        messages.log(proposalText(shown));
        await session.confirm('Accept it?');
      }
      return decide(hub, { id, decision: 'accept', text: args.text, force: args.force || shown?.change?.is_outdated });
    });
  },
  text: resultText,
});

export const reject = defineCommand({
  purpose: 'Drop proposals.',
  args: IDS,
  takesWords: true,
  examples: ['memhub proposal reject ID', 'memhub proposal reject --all --yes'],
  run: ({ args, ...session }) =>
    decideEach('Reject', args, session, (hub, id) => decide(hub, { id, decision: 'reject' })),
  text: resultText,
});

export const command: Group = {
  purpose:
    "Lessons from past sessions and findings from observations wait for you here, and so does an agent's change to your standing orders or to a shared knowledge base.",
  commands: { list, review, accept, reject },
  defaultCommand: 'list',
};

async function decideEach(
  verb: string,
  { id, all }: { id?: string; all?: boolean },
  { workspace, confirm }: Session,
  decideOne: (hub: HubClient, id: string) => Promise<DecidedProposal>,
): Promise<Decided> {
  if (Boolean(id) === Boolean(all)) throw usageError('Give either ids or --all.', '`memhub proposal` lists the ids.');
  const { hub } = await workspace();
  const open = all ? await openProposals(hub) : [];
  const ids = id ? refsIn(id) : open.filter(({ change }) => !change).map((each) => each.id);
  if (id && ids.length === 1) return decideOne(hub, ids[0]!);
  if (all && ids.length > 0) await confirm(`${verb} ${counted(ids.length, 'proposal')}?`);
  const [items, failures] = [[] as DecidedProposal[], [] as RefFailure[]];
  for (const ref of new Set(ids)) {
    await decideOne(hub, ref).then(
      (item) => items.push(item),
      (error) => failures.push({ ref, ...describeError(error) }),
    );
    if (failures.at(-1)?.code === 'server_unreachable') break;
  }
  return { ...several(items, failures, ['proposal']), changes_left: open.filter(({ change }) => change).length };
}

function resultText(result: Decided): string {
  const textOf = (item: DecidedProposal): string =>
    lines(
      decidedText(item),
      item.status === 'promoted' && item.change?.action === 'save' && indented(changeText(item.text, item.change)),
    );
  if (!('items' in result)) return textOf(result);
  const left = `${counted(result.changes_left, 'change by an agent waits', 'changes by agents wait')}: see \`memhub proposal\`.`;
  return lines(severalText(result, textOf) || undefined, result.changes_left > 0 && left) || NONE_OPEN;
}
