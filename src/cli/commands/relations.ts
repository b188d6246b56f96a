import { SLOW } from '../../client/hub-client.ts';
import { defineCommand } from '../command.ts';
import { relationsText } from '../text/knowledge.ts';
import { ENTITY_REF } from '../options.ts';
import { wholeNumber } from '../parse.ts';

export const command = defineCommand({
  purpose: "List an entity's links to others, each with the memory that states it.",
  args: ENTITY_REF,
  takesWords: true,
  examples: ['memhub relations checkout service'],
  async run({ args: { name, limit, kb, all }, drainedWorkspace }) {
    const request = { name, limit: wholeNumber(limit, 'limit'), kb, all };
    const { hub, place } = await drainedWorkspace();
    return hub.call('listRelations', { ...request, ...place }, SLOW);
  },
  text: ({ name, relations }) => relationsText(relations) || `No memory links ${name} to anything.`,
});
