import { sum } from 'es-toolkit';
import type { Corpus } from '../../db/corpora.ts';
import { BEFORE_CUES } from '../../text/analyser.ts';
import { isEveryday } from '../../text/commonness.ts';
import { isTechnical } from '../../text/synonyms.ts';
import { type Intent, type Query, type QueryTerm, SYNONYM_SIMILARITY } from '../query/query.ts';
import { type Cosines, similarityOf } from './cosines.ts';
import { coverageOf } from './coverage.ts';
import { evidenceOf, evidenceOfOne, type VisibleStats, visibleStatsOf } from './evidence.ts';
import { type RankablePassage, type Ranked, usageWeight } from './relevance.ts';
import { isLoneFragment, type TermMatch } from './term-matches.ts';

const RUNNERS_UP = 4;
const OPENING_WORDS = 4;
/** How many of the nearest passages the background similarity is read from, and how many of the best it skips. */
const BACKGROUND = { nearest: 16, skipped: 2 };
/** A tiny store has no background of its own, so this many notes of this similarity are always assumed. */
const ASSUMED = { notes: 2, similarity: 0.62 };

/** Of the passage against the query. */
interface WordFeatures {
  relevance: number;
  evidence: number;
  coverage: number;
  /** The evidence of the best word alone, and of the next best. */
  bestWords: [number, number];
  titleEvidence: number;
  cueEvidence: number;
  /** How many of the query's subjects it has, and how many of those more than once. */
  subjects: number;
  repeatedSubjects: number;
  /** How many of the query's technical terms it lacks. They suggest that the prompt is about something else. */
  missingTechnicalTerms: number;
  /** Synonyms and everyday words aside, all that it shares with the query is one piece of a name. */
  restsOnFragment: boolean;
  /** How many of the query's everyday words, such as "commit", are in its title, cues or opening. */
  openingWords: number;
  /** In words. */
  length: number;
  hasCues: boolean;
  isOtherLanguage: boolean;
}

interface QueryFeatures {
  intent: Intent;
  queryWords: number;
  /** How many of those could name a subject. "Fix the tests" has none. */
  querySubjects: number;
  /** An estimate of how many passages are in view. */
  visiblePassages: number;
  averageLength: number;
}

export interface MeaningFeatures {
  cosines: Cosines;
  /** The highest similarity of any other passage. */
  rivalSimilarity: number;
  /** The similarity of passages that are near by chance. */
  background: number;
}

export interface Tie {
  /** Stands for the probability that it fits. */
  strength: number;
  /** The anchor's. */
  name?: string;
}

/** All that the gate knows of a candidate. */
export interface Features extends WordFeatures, QueryFeatures {
  corpus: Corpus;
  /** Above 1 for a memory that was used or voted up, below 1 for one that was voted down. */
  usageWeight: number;
  /** The highest relevance of any other passage. */
  rivalRelevance: number;
  /** The mean evidence of the runners-up. Matches by chance come in groups. */
  crowd: number;
  /** Absent if the query or the passage has no vector. */
  meaning?: MeaningFeatures;
  /** Set if the event decides, and not the words: it touches a file or runs a command that the note is tied to, or has its error. */
  tie?: Tie;
  /** The words are mostly the agent's, from before a prompt such as "yes". */
  isFollowUp?: boolean;
}

export interface Found<Passage> {
  /** All that the search by words shortlisted. */
  byWords: Ranked<Passage>[];
  pool: Ranked<Passage>[];
  cosines?: Map<number, Cosines>;
}

/** One record for each passage of the pool. */
export function extractFeatures(
  query: Query,
  corpus: Corpus,
  { byWords, pool, cosines }: Found<RankablePassage>,
): Features[] {
  const stats = visibleStatsOf(
    query,
    byWords.map(({ matches }) => matches),
  );
  const technical = query.terms.filter((each) => isSubject(each) && isTechnical(each.term, each.typed));
  const ofQuery = queryFeaturesOf(query, stats);
  const ofWords = pool.map((ranked) => wordFeaturesOf(query, ranked, stats, technical));
  const relevances = highestFirst(pool.map(({ relevance }) => relevance));
  const crowd = sum(highestFirst(ofWords.map(({ evidence }) => evidence)).slice(1, 1 + RUNNERS_UP)) / RUNNERS_UP;
  const similarities = highestFirst([...(cosines?.values() ?? [])].map(similarityOf));
  const chance = similarities.slice(BACKGROUND.skipped, BACKGROUND.nearest);
  const background = (sum(chance) + ASSUMED.notes * ASSUMED.similarity) / (chance.length + ASSUMED.notes);

  return pool.map(({ passage, relevance }, index) => {
    const own = cosines?.get(passage.id);
    return Object.assign(ofWords[index]!, ofQuery, {
      corpus,
      usageWeight: usageWeight(passage),
      rivalRelevance: rivalOf(relevance, relevances) ?? 0,
      crowd,
      meaning: own && {
        cosines: own,
        rivalSimilarity: rivalOf(similarityOf(own), similarities) ?? background,
        background,
      },
    });
  });
}

function queryFeaturesOf(query: Query, stats: VisibleStats): QueryFeatures {
  return {
    intent: query.intent,
    queryWords: query.terms.filter(isWord).length,
    querySubjects: query.terms.filter(isSubject).length,
    visiblePassages: stats.passages,
    averageLength: query.averageLength,
  };
}

function wordFeaturesOf(
  query: Query,
  { passage, relevance, matches }: Ranked<RankablePassage>,
  stats: VisibleStats,
  technical: QueryTerm[],
): WordFeatures {
  const evidenceWhere = (test: (match: TermMatch) => boolean): number => evidenceOf(matches.filter(test), stats);
  const words = matches.filter(({ queryTerm }) => queryTerm.kind !== 'character');
  const [first = 0, second = 0] = highestFirst(words.map((match) => evidenceOfOne(match, stats)));
  const subjects = matches.filter(({ queryTerm }) => isSubject(queryTerm));
  const asTyped = matches.filter(
    ({ queryTerm: { kind, term }, variant }) =>
      kind !== 'character' && !isEveryday(term) && variant.similarity > SYNONYM_SIMILARITY,
  );
  const everyday = matches.filter(({ queryTerm }) => isWord(queryTerm) && !isSubject(queryTerm));
  return {
    relevance,
    evidence: evidenceOf(matches, stats),
    coverage: coverageOf(query, matches),
    bestWords: [first, second],
    titleEvidence: evidenceWhere(({ inTitle }) => inTitle),
    cueEvidence: evidenceWhere(({ inCue }) => inCue),
    subjects: subjects.length,
    missingTechnicalTerms: technical.filter((term) => !subjects.some(({ queryTerm }) => queryTerm === term)).length,
    repeatedSubjects: subjects.filter(({ count }) => count > 1).length,
    restsOnFragment: asTyped.length === 1 && isLoneFragment(asTyped[0]!, matches),
    openingWords: everyday.filter(({ inTitle, inCue, depth }) => inTitle || inCue || depth < OPENING_WORDS).length,
    length: passage.length,
    hasCues: passage.title_terms.includes(BEFORE_CUES),
    isOtherLanguage: query.isChinese !== /\p{sc=Han}/u.test(passage.terms),
  };
}

function isWord({ kind }: QueryTerm): boolean {
  return kind === 'word' || kind === 'identifier';
}

function isSubject(queryTerm: QueryTerm): boolean {
  return isWord(queryTerm) && !isEveryday(queryTerm.term);
}

function rivalOf(own: number, [best, second]: number[]): number | undefined {
  return own === best ? second : best;
}

function highestFirst(values: number[]): number[] {
  return values.sort((a, b) => b - a);
}
