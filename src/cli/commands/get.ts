import type { Revision } from '../../protocol/memories.ts';
import { ageOf } from '../../protocol/text.ts';
import { defineCommand } from '../command.ts';
import { scopeText } from '../text/memories.ts';
import { MEMORY_REF } from '../options.ts';
import { accent, bold, dim, lines } from '../style.ts';

export const command = defineCommand({
  purpose: 'Read a memory.',
  args: {
    ...MEMORY_REF,
    history: { type: 'boolean', description: 'Show every version' },
    'query-id': {
      type: 'string',
      valueHint: 'ID',
      description: 'The recall or search that showed it; records that it was used',
    },
  },
  examples: ['memhub get project://checkout/refund-webhooks', 'memhub get preferences://user --history'],
  async run({ args, drainedWorkspace }) {
    const { hub, place } = await drainedWorkspace();
    const { uri: ref, scope, kb, all, history } = args;
    return hub.call('getMemory', { ref, scope, kb, all, history, query_id: args['query-id'], ...place });
  },
  text: (memory) =>
    lines(
      `${accent(memory.uri)} ${dim(`(${scopeText(memory)}${memory.deleted_at ? ', forgotten' : ''})`)}`,
      memory.superseded_by &&
        `Superseded, and no longer recalled. To read its replacement: memhub get ${memory.superseded_by}`,
      (memory.history ?? [memory]).map(revisionText).join('\n\n'),
      memory.learnt_from && dim(`Learnt from a past session: memhub history show ${memory.learnt_from}`),
    ),
});

function revisionText({ title, text, tags, cues = [], files = [], version, origin, updated_at }: Revision): string {
  const facts = [`version ${version}`, ageOf(updated_at), `from ${origin}`, ...tags.map((tag) => `#${tag}`)];
  return lines(
    dim(facts.join(' · ')),
    !text.startsWith(title.replace(/…$/, '')) && bold(title),
    text,
    ...cues.map((cue) => dim(`Cue: ${cue}`)),
    ...files.map((file) => dim(`File: ${file}`)),
  );
}
