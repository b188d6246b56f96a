import type { ApiKey, NewApiKey } from '../../protocol/accounts.ts';
import { ageOf } from '../../protocol/text.ts';
import { defineCommand, type Group } from '../command.ts';
import { columns, dim, lines, MARKS } from '../style.ts';

const ID = { id: { type: 'positional', required: true, description: 'From `memhub key list`' } } as const;
const USER = {
  user: { type: 'string', valueHint: 'NAME', description: "Act on another user's keys (admin)" },
} as const;

const create = defineCommand({
  purpose: 'Create an API key. It is shown only once.',
  args: {
    name: { type: 'positional', required: false, description: 'What it is for' },
    kb: { type: 'string', valueHint: 'NAME', description: 'Limit the key to this knowledge base' },
    'gateway-only': { type: 'boolean', description: 'Limit the key to the LLM gateway, with no access to memory' },
    ...USER,
  },
  takesWords: true,
  examples: ['memhub key create laptop', 'memhub key create build server --kb team', 'memhub key create --user ops'],
  async run({ args: { name, kb, user, 'gateway-only': proxyOnly }, workspace }) {
    const { accountHub: hub } = await workspace();
    return hub.call('createKey', { name, kb, user, access: proxyOnly ? 'gateway' : 'full' });
  },
  text: newKeyText,
});

const list = defineCommand({
  purpose: 'List your API keys.',
  args: USER,
  examples: ['memhub key list'],
  async run({ args: { user }, workspace }) {
    const { accountHub: hub } = await workspace();
    const page = await hub.call('listKeys', { user, limit: 1000 });
    const isLimited = page.items.some(({ kb_id }) => kb_id);
    const kbs = isLimited ? (await hub.call('listKnowledgeBases', { limit: 1000 })).items : [];
    const items = page.items.map((key) => ({ ...key, kb_name: kbs.find(({ id }) => id === key.kb_id)?.name }));
    return { ...page, items };
  },
  text: ({ items }) => columns(items.map(rowOf)) || 'No keys yet. `memhub key create` makes one.',
});

const regenerate = defineCommand({
  purpose: 'Replace an API key with a new one of the same name and limits. The old one stops working at once.',
  args: ID,
  examples: ['memhub key regenerate ID'],
  run: async ({ args: { id }, workspace }) => (await workspace()).accountHub.call('regenerateKey', { id }),
  text: newKeyText,
});

const revoke = defineCommand({
  purpose: 'Revoke an API key, at once.',
  args: ID,
  examples: ['memhub key revoke ID'],
  run: async ({ args: { id }, workspace }) => (await workspace()).accountHub.call('revokeKey', { id }),
  text: ({ name, preview }) => `${MARKS.ok} Revoked ${name} (${preview}).`,
});

export const command: Group = {
  defaultCommand: 'list',
  purpose: 'API keys let other machines and scripts use a hub. The hub stores only their hashes.',
  commands: { create, list, regenerate, revoke },
};

function newKeyText({ id, name, api_key }: NewApiKey): string {
  return lines(api_key, dim(`Copy it now; it is not shown again. Name: ${name}. Id: ${id}.`));
}

function rowOf({
  id,
  name,
  preview,
  revoked_at,
  created_at,
  access,
  kb_id,
  kb_name,
}: ApiKey & { kb_name?: string }): string[] {
  const limit = access === 'gateway' ? 'gateway only' : kb_id ? `only the knowledge base ${kb_name ?? kb_id}` : '';
  return [id, name, preview, revoked_at ? 'revoked' : `created ${ageOf(created_at)}`, limit];
}
