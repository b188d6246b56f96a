// The knowledge graph of @modelcontextprotocol/server-memory: its memory.jsonl, or the reply of `read_graph`.
import type { Table } from '../../../system/config-files/format.ts';
import { listOf, type Note, tablesOf, textOf, type Tool } from '../tool.ts';

export const serverMemory: Tool = {
  name: 'server-memory',
  recognises: (record) => itemsIn(record).some((item) => 'entityType' in item || 'relationType' in item),
  /** One note an entity, with a line for each observation, and for each relation that starts from it. */
  read(records) {
    const entities = new Map<string, { types: string[]; facts: string[] }>();
    for (const item of records.flatMap(itemsIn)) {
      const name = textOf(item.name ?? item.from);
      const entity = entities.get(name) ?? { types: [], facts: [] };
      entities.set(name, entity);
      if ('relationType' in item) entity.facts.push(sentenceOf(item));
      else for (const fact of listOf([item.observations].flat())) entity.facts.push(fact);
      if (item.entityType) entity.types.push(textOf(item.entityType));
    }
    return [...entities].map(([name, { types, facts }]) => (name && facts[0] ? noteOf(name, types, facts) : 'empty'));
  },
};

function itemsIn(record: Table): Table[] {
  return 'entities' in record ? [...tablesOf(record.entities), ...tablesOf(record.relations)] : [record];
}

function noteOf(name: string, types: string[], facts: string[]): Note {
  // An observation leaves out its subject.
  const heading = types[0] ? `${name} (${types[0]}):` : `${name}:`;
  return {
    id: name,
    title: name,
    tags: types,
    text: [heading, ...new Set(facts.map((fact) => `- ${fact}`))].join('\n'),
  };
}

function sentenceOf({ from, relationType, to }: Table): string {
  return `${textOf(from)} ${textOf(relationType).replaceAll('_', ' ')} ${textOf(to)}`;
}
