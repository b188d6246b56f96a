// A topic is what several memories are about: a tag, an entity, or words that their titles and headings share.
import { chunk, orderBy } from 'es-toolkit';
import type { Topic } from '../../protocol/insights.ts';
import type { RouteOutput, RouteRequest } from '../../protocol/routes.ts';
import { countShared, groupBy, overlapOf } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { mapGivingWay } from '../db/give-way.ts';
import { inSlices } from '../db/slices.ts';
import type { Db } from '../db/tables.ts';
import { extractPendingEntities } from '../memory/index/entities.ts';
import { currentMemories } from '../memory/read.ts';
import { isVisible, type View, viewFor } from '../memory/scopes.ts';
import { termSetOf } from '../text/analyser.ts';
import { isEveryday, isVague, priorRarity } from '../text/commonness.ts';
import { segment } from '../text/segment.ts';
import { isTechnical } from '../text/synonyms.ts';
import { stemOf, STOP_WORDS, tokensOf } from '../text/tokens.ts';
import boilerplateList from './boilerplate.txt';
import { commonest, mentionsInView } from './entities.ts';

const MIN_MEMORIES = 3;
const LATEST = 5000;
const AT_ONCE = 200;
const SHOWN_URIS = 3;
const RARE = 0.8;
const SAME_MEMORIES = 0.7;
/** Every manual has these headings and names, whatever it is about. */
const BOILERPLATE = new Set(boilerplateList.trim().split(/\s+/).map(stemOf));
const LEGAL_FILES = /\/(?:licen[cs]e|copying|notice|code.of.conduct)[^/]*\.\w+$/i;

/** One sign that a memory is about a subject. */
interface Vote {
  name: string;
  uri: string;
  weight: number;
}

export async function listTopics(
  actor: Actor,
  request: RouteRequest<'listTopics'>,
): Promise<RouteOutput<'listTopics'>> {
  const view = await viewFor(actor, request);
  await extractPendingEntities(actor.db);
  const votes = await votesOfHeadings(actor.db, view);
  for (const ids of chunk(await latestIn(actor.db, view), AT_ONCE))
    for (const some of [await votesOfTitles(actor.db, ids), await votesOfEntities(actor.db, view, ids)])
      for (const vote of some) votes.push(vote);
  const byName = groupBy(
    votes.filter(({ uri }) => !LEGAL_FILES.test(uri)),
    ({ name }) => name.toLowerCase(),
  );
  const subjects = await mapGivingWay(byName, ([name, each]) => ({ terms: termSetOf(name), each }));
  const worded = [...groupBy(subjects, ({ terms }) => [...terms].join(' ')).values()].filter(([first]) =>
    [...first!.terms].some((term) => /\p{L}{2}/u.test(term) && !BOILERPLATE.has(term)),
  );
  const weighed = await mapGivingWay(worded, (spellings) => {
    const each = spellings.flatMap((spelling) => spelling.each);
    const byMemory = [...groupBy(each, ({ uri }) => uri)].map(([uri, own]) => ({
      uri,
      weight: Math.max(...own.map(({ weight }) => weight)),
    }));
    const uris = new Set(byMemory.sort((a, b) => b.weight - a.weight).map(({ uri }) => uri));
    const score = byMemory.reduce((sum, { weight }) => sum + weight, 0);
    return { name: commonest(each, ({ name }) => name)!.name, terms: spellings[0]!.terms, uris, score };
  });
  const candidates = weighed.filter(({ uris }) => uris.size >= MIN_MEMORIES).sort((a, b) => b.score - a.score);

  const chosen: typeof candidates = [];
  for (const candidate of candidates) {
    const repeats = ({ terms, uris }: typeof candidate): boolean =>
      overlapOf(uris, candidate.uris) >= (countShared(terms, candidate.terms) > 0 ? SAME_MEMORIES / 2 : SAME_MEMORIES);
    if (!chosen.some(repeats) && chosen.push(candidate) === request.limit) break;
  }
  return {
    items: chosen.map(({ name, uris }): Topic => ({ name, memories: uris.size, uris: [...uris].slice(0, SHOWN_URIS) })),
  };
}

async function latestIn(db: Db, view: View): Promise<string[]> {
  let latest: { id: string; updated_at: string }[] = [];
  for await (const rows of inSlices(db, 'memories', currentMemories(db, view).select(['id', 'updated_at'])))
    latest = orderBy([...latest, ...rows], ['updated_at', 'id'], ['desc']).slice(0, LATEST);
  return latest.map(({ id }) => id);
}

async function votesOfTitles(db: Db, ids: string[]): Promise<Vote[]> {
  const memories = await db
    .selectFrom('memories')
    .select(['uri', 'title', 'tags'])
    .where('id', 'in', ids)
    .orderBy('updated_at', 'desc')
    .orderBy('id', 'desc')
    .execute();
  return [
    ...memories.flatMap(({ uri, tags }) => (JSON.parse(tags) as string[]).map((name) => ({ name, uri, weight: 1.5 }))),
    ...memories.flatMap(({ uri, title }) =>
      uri.endsWith(`/${title}`) && /\.\w+$/.test(title) ? [] : phrasesOf(title, uri, 0.8),
    ),
  ];
}

async function votesOfHeadings(db: Db, view: View): Promise<Vote[]> {
  const headings = await db
    .selectFrom('passages')
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .select(['uri', 'heading'])
    .where(isVisible(view, 'passages'))
    .where('heading', '!=', '')
    .orderBy('passages.id', 'desc')
    .limit(LATEST)
    .execute();
  const ownPart = (heading: string): string =>
    heading
      .split(' > ')
      .at(-1)!
      .replace(/[(:].*/, '');
  return (await mapGivingWay(headings, ({ uri, heading }) => phrasesOf(ownPart(heading), uri, 0.15))).flat();
}

/** A short memory is about what it names, a long one about what it names again and again. */
async function votesOfEntities(db: Db, view: View, ids: string[]): Promise<Vote[]> {
  const rows = await mentionsInView(db, view)
    .innerJoin('memories', 'memories.id', 'passages.memory_id')
    .select(({ fn, selectFrom }) => [
      'uri',
      fn.min('name').as('name'),
      fn.countAll().as('naming'),
      selectFrom('passages as own')
        .select(fn.countAll().as('count'))
        .whereRef('own.memory_id', '=', 'memories.id')
        .as('total'),
    ])
    .where('passages.memory_id', 'in', ids)
    .where('type', '!=', 'path')
    .groupBy(['key', 'memories.id'])
    .execute();
  return rows.flatMap(({ name, uri, naming, total }) => {
    if (Number(total) === 1) return { name, uri, weight: 1.1 };
    return Number(naming) >= 3 ? { name, uri, weight: Math.log2(Number(naming)) / 3 } : [];
  });
}

/** A title's distinctive words, and pairs of adjacent words of which one is distinctive. */
function phrasesOf(title: string, uri: string, wordWeight: number): Vote[] {
  const words = tokensOf(title).flatMap(({ kind, text }) =>
    kind === 'run'
      ? segment(text).map((piece) => (piece.stop || piece.text.length < 2 ? '' : piece.text))
      : kind === 'word' && /^\p{L}{3}/u.test(text)
        ? text
        : '',
  );
  const stems = words.map((word) => (STOP_WORDS.has(word.toLowerCase()) ? '' : stemOf(word.toLowerCase())));
  const isUsable = (stem = ''): boolean => stem !== '' && !isEveryday(stem) && !BOILERPLATE.has(stem);
  const isDistinctive = (stem = ''): boolean =>
    isUsable(stem) && !isVague(stem) && (isTechnical(stem) || priorRarity(stem) >= RARE);
  return words.flatMap((word, index) => {
    const [stem, nextStem, next] = [stems[index], stems[index + 1], words[index + 1]];
    const pair = [`${word} ${next}`, `${word}${next}`].find((joined) => title.includes(joined));
    return [
      ...(isDistinctive(stem) ? [{ name: word, uri, weight: wordWeight }] : []),
      ...(pair && isUsable(stem) && isUsable(nextStem) && (isDistinctive(stem) || isDistinctive(nextStem))
        ? [{ name: pair, uri, weight: wordWeight + 0.5 }]
        : []),
    ];
  });
}
