// Finds the older notes that a new one repeats, or seems to replace.
import type { MemoryFilter, SavedMemory, SimilarMemory } from '../../protocol/memories.ts';
import { countShared, overlapOf } from '../../system/collections.ts';
import type { Actor } from '../accounts/actor.ts';
import { isNote } from '../memory/naming.ts';
import { labelOf } from '../memory/rows.ts';
import { type View, viewFor } from '../memory/scopes.ts';
import { retrieve } from '../recall/pipeline.ts';
import { termSetOf } from '../text/analyser.ts';
import { isEveryday } from '../text/commonness.ts';

const MAX_CHARS = 4000;
const COMPARED = 5;
const MAX_REPORTED = 3;
const DUPLICATE_OVERLAP = 0.7;
const SAME_SUBJECT_OVERLAP = 0.5;
/** Of the shorter note's words, when the new one says that something changed. */
const CHANGED_SUBJECT_SHARE = 0.4;

const SAYS_CHANGE =
  /\b(now|no longer|any ?more|instead|(?:moved|switched|changed|migrated|renamed|upgraded)(?: \S+){0,3} (?:to|from)|took over|replace[sd]|deprecated)\b|改[为成用到]|换[成为到]|不再|现在|迁移[到至]|已?废弃|取代|接手/i;
const NEGATION = /\b(not|never|no|cannot|avoid|without)\b|n['’]t\b|不[要能许准得用再需]|禁止|别|无需/gi;

/** Adds `similar` to the reply for a note that was just created. */
export async function withSimilar(actor: Actor, saved: SavedMemory, filter: MemoryFilter): Promise<SavedMemory> {
  const isCompared = saved.status === 'created' && isNote(saved) && saved.text.length <= MAX_CHARS;
  const similar = isCompared ? await findSimilar(actor, saved, await viewFor(actor, filter)) : [];
  return similar.length > 0 ? { ...saved, similar } : saved;
}

async function findSimilar(actor: Actor, saved: SavedMemory, view: View): Promise<SimilarMemory[]> {
  const candidates = await retrieve(actor, { text: saved.text, view, corpus: 'notes', limit: COMPARED + 1 });
  return candidates
    .filter(({ memory }) => memory.uri !== saved.uri && isNote(memory) && memory.text.length <= MAX_CHARS)
    .flatMap(({ memory }) => {
      const comparison = compare(saved.text, memory.text);
      return comparison ? [{ ...labelOf(memory), ...comparison }] : [];
    })
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, MAX_REPORTED);
}

function compare(newer: string, older: string): Pick<SimilarMemory, 'relation' | 'similarity'> | undefined {
  const [newTerms, oldTerms] = [termSetOf(newer), termSetOf(older)];
  const overlap = overlapOf(newTerms, oldTerms);
  const similarity = Number(overlap.toFixed(2));
  // Negations and numbers count for little in the overlap, but they are what reverses a fact.
  const isContrary = factsOf(newer) !== factsOf(older);
  const shared = countShared(newTerms, oldTerms);
  const fewest = Math.min(newTerms.size, oldTerms.size);
  if (overlap >= DUPLICATE_OVERLAP && !isContrary && !SAYS_CHANGE.test(newer.replace(older, '')))
    return { relation: 'near_duplicate', similarity };
  const sharedSubjects = [...newTerms].filter(
    (term) => oldTerms.has(term) && term.length > 1 && !isEveryday(term),
  ).length;
  const announcesChange =
    SAYS_CHANGE.test(newer) && sharedSubjects >= Math.min(2, fewest - 1) && shared >= CHANGED_SUBJECT_SHARE * fewest;
  if (sharedSubjects === 0) return undefined;
  if (announcesChange || (overlap >= SAME_SUBJECT_OVERLAP && isContrary))
    return { relation: 'likely_replaced', similarity };
  // One different word is a new value, as pnpm for yarn. Two or more suggest a rule for another case.
  const swapped = fewest - shared;
  if (overlap < SAME_SUBJECT_OVERLAP || swapped > 1) return undefined;
  return {
    relation: swapped === 1 && newTerms.size === oldTerms.size ? 'likely_replaced' : 'near_duplicate',
    similarity,
  };
}

/** A text's numbers, and the words that it negates. */
function factsOf(text: string): string {
  const denied = [...text.matchAll(NEGATION)].map(
    ({ 0: word, index }) => [...termSetOf(text.slice(index + word.length, index + 40))][0],
  );
  return JSON.stringify([(text.match(/\d+(?:\.\d+)*/g) ?? []).toSorted(), denied.toSorted()]);
}
