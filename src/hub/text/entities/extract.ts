// What the rules find in one passage.
import type { EntityType } from '../../../protocol/knowledge.ts';
import type { StoredFormat } from '../../../protocol/memories.ts';
import { clipBytes } from '../../../protocol/text.ts';
import { atMostEach } from '../../../system/collections.ts';
import { blocksOf, sentencesOf } from '../documents/blocks.ts';
import { keyOf, MAX_NAME_CHARS, type Mention, mentionsIn } from './mentions.ts';

const MAX_ENTITIES = 60;
const EVIDENCE_BYTES = 300;

/** The words between two entities, whole, so that "does not use" is none of them. */
// prettier-ignore
const VERBS: [type: string, words: string, direction?: 'reversed'][] = [
  ['uses', 'uses?|is using|is built (?:on|with)|runs on|is backed by|(?:stores|keeps|caches)(?: \\w+){1,3} in|使用|采用|基于|用'],
  ['uses', '(?:is|are) used by', 'reversed'],
  ['depends_on', 'depends? on|requires?|needs?|relies on|依赖于?|需要|必须带'],
  ['calls', 'calls?|invokes?|talks to|connects to|(?:sends|publishes|writes)(?: \\w+){0,3} to|reads(?: \\w+){0,3} from|调用|访问|连接|写入'],
  ['replaces', 'replace[sd]|supersedes|取代|替代|替换'],
  ['replaces', '(?:is|was|has been) (?:replaced|superseded) (?:by|with)|(?:was )?renamed to|改为|改用|换成|更名为', 'reversed'],
  ['part_of', '(?:is )?part of|belongs to|属于'],
  ['defined_in', '(?:(?:is|are) (?:defined|implemented|configured|set|stored)|lives?) in|定义在|位于|配置在'],
  ['causes', 'causes?|throws?|raises?|fails with|导致|抛出|报'],
  ['causes', '(?:is|was) caused by', 'reversed'],
  ['fixes', 'fixe[sd]|resolves|修复|解决'],
  ['owns', 'owns|maintains|负责|维护'],
  ['owns', 'is (?:owned|maintained) by', 'reversed'],
];
const LINKS = VERBS.map(([type, words, direction]) => ({
  type,
  direction,
  between: new RegExp(
    `^\\s*(?:(?:now|also|still|only|which) |[也还都只会]|现在|目前|已经?)?(?:${words})(?: (?:an?|the|our)|[了的])?\\s*$`,
    'i',
  ),
}));
const AND = /^\s*(?:,? ?and(?: the)?|,|[和与及、])\s*$/;

export const RELATION_TYPES = [...new Set(VERBS.map(([type]) => type))];

export interface Extraction {
  entities: { name: string; type: EntityType }[];
  /** Between names of `entities`. */
  relations: { from: string; type: string; to: string; evidence: string }[];
}

export function extractByRule(passage: string, format: StoredFormat | null, title: string): Extraction {
  const found: Extraction = { entities: [], relations: [] };
  for (const { kind, text } of blocksOf(passage, format)) {
    if (kind === 'link') continue;
    for (const sentence of kind === 'code' ? [text] : sentencesOf(text)) {
      const mentions = mentionsIn(sentence, kind === 'item' ? 'prose' : kind);
      const evidence = clipBytes(sentence, EVIDENCE_BYTES);
      found.entities.push(...mentions);
      found.relations.push(...relationsAmong(mentions, sentence).map((relation) => ({ ...relation, evidence })));
      // The memory is the page that the link is on.
      const page = clipBytes(title, MAX_NAME_CHARS);
      for (const { name } of mentions.filter(({ type }) => type === 'link')) {
        found.entities.push({ name: page, type: 'link' });
        found.relations.push({ from: page, type: 'links_to', to: name, evidence });
      }
    }
  }
  return consistent(found);
}

/** Each entity and relation once, and no relation to an entity that is not there. */
export function consistent({ entities, relations }: Extraction): Extraction {
  const kept = entities
    .filter(atMostEach(1, ({ name }) => keyOf(name)))
    .filter(({ name }) => keyOf(name))
    .slice(0, MAX_ENTITIES);
  const keys = new Set(kept.map(({ name }) => keyOf(name)));
  return {
    entities: kept.map(({ name, type }) => ({ name, type })),
    relations: relations
      .filter(({ from, to }) => keys.has(keyOf(from)) && keys.has(keyOf(to)) && keyOf(from) !== keyOf(to))
      .filter(atMostEach(1, ({ from, type, to }) => [keyOf(from), type, keyOf(to)].join('\n')))
      .slice(0, MAX_ENTITIES),
  };
}

function relationsAmong(mentions: Mention[], sentence: string): Omit<Extraction['relations'][number], 'evidence'>[] {
  let open: { subject: string; link: (typeof LINKS)[number] } | undefined;
  return mentions.slice(1).flatMap(({ name, start }, index) => {
    const before = mentions[index]!;
    const words = sentence.slice(before.end, start);
    const link = LINKS.find(({ between }) => between.test(words));
    // "A uses B and C", but not "A uses B and C uses D".
    const isNextSubject = LINKS.some(({ between }) =>
      between.test(sentence.slice(mentions[index + 1]!.end, mentions[index + 2]?.start ?? 0)),
    );
    open = link ? { subject: before.name, link } : AND.test(words) && !isNextSubject ? open : undefined;
    if (!open) return [];
    const [from, to] = open.link.direction ? [name, open.subject] : [open.subject, name];
    return [{ from, type: open.link.type, to }];
  });
}
