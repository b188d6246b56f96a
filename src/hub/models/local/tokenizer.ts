// SentencePiece's unigram tokenizer: splits each word into the pieces that are likeliest together.
import { CHARACTER_MAP_BYTES, LAYOUT, MAX_TOKENS, type Vocabulary, vocabularyIn } from './layout.ts';
import { Normaliser } from './normaliser.ts';
import type { Steps } from '../../../protocol/steps.ts';

const [START, END, UNKNOWN] = [0, 2, 3];
/** Stands for the space before a word. */
const WORD_MARK = '\u2581';
/** Ten below the rarest piece. */
const UNKNOWN_SCORE = -30.3647518157959;
/** No piece is longer, in UTF-16 units. */
const MAX_PIECE_LENGTH = 16;
const CHARACTERS_PER_STEP = 256;

/** The part of a text that is read. Only one that is nearly all spaces or unknown characters has tokens after it. */
export function readablePart(text: string, maxTokens: number): string {
  return text.slice(0, Math.max(0, Math.min(maxTokens, MAX_TOKENS)) * 2 * MAX_PIECE_LENGTH);
}

export class Tokenizer {
  readonly #normaliser: Normaliser;
  readonly #vocabulary: Vocabulary;

  constructor(prepared: ArrayBuffer) {
    this.#normaliser = new Normaliser(prepared, LAYOUT.characterMap, CHARACTER_MAP_BYTES);
    this.#vocabulary = vocabularyIn(prepared);
  }

  /** At most `maxTokens` ids, counting the two that mark the start and the end. */
  *tokenize(text: string, maxTokens: number): Steps<number[]> {
    const limit = Math.max(1, Math.min(maxTokens, MAX_TOKENS) - 1);
    const ids = [START];
    let lattice: Lattice | undefined;
    let [previous, count] = ['', 0];
    for (const part of this.#normaliser.normalise(readablePart(text, maxTokens).toWellFormed())) {
      for (const character of part) {
        if (character === ' ' && previous === ' ') continue;
        previous = character;
        const startsWord = character === ' ' || character === WORD_MARK;
        if (startsWord || !lattice) {
          lattice?.finish();
          lattice = new Lattice(this.#vocabulary, ids);
          lattice.add(WORD_MARK);
        }
        if (!startsWord) lattice.add(character);
      }
      if (ids.length >= limit) break;
      if (++count % CHARACTERS_PER_STEP === 0) yield;
    }
    lattice?.finish();
    return [...ids.slice(0, limit), END];
  }
}

/** The best way to split a word up to some character. */
interface Path {
  score: number;
  piece: number;
  /** Absent once this path's pieces have been handed over. */
  before?: Path;
}

/** Viterbi's algorithm over one word. It appends pieces to `ids` once they are certain, since Chinese has no spaces. */
class Lattice {
  readonly #vocabulary: Vocabulary;
  readonly #ids: number[];
  #best: Path = { score: 0, piece: -1 };
  /** The pieces that have begun, the longest first. */
  #open: { node: number; before: Path }[] = [];

  constructor(vocabulary: Vocabulary, ids: number[]) {
    this.#vocabulary = vocabulary;
    this.#ids = ids;
  }

  add(character: string): void {
    const { pieces, scores } = this.#vocabulary;
    const last = this.#best;
    const open = this.#open;
    open.push({ node: 0, before: last });
    let best: Path | undefined;
    let kept = 0;
    for (const begun of open) {
      const { before } = begun;
      begun.node = this.#childOf(begun.node, character);
      if (begun.node >= 0) open[kept++] = begun;
      const known = begun.node < 0 ? -1 : pieces[begun.node]!;
      if (known < 0 && before !== last) continue;
      const score = before.score + (known < 0 ? UNKNOWN_SCORE : scores[known]!);
      if (!best || score > best.score) best = { score, piece: known < 0 ? UNKNOWN : known, before };
    }
    open.length = kept;
    // No piece spans the point before this character, so every path goes through it.
    if (kept === 0 || open[0]!.before === last) this.finish();
    this.#best = best!;
  }

  finish(): void {
    const pieces: number[] = [];
    for (let path = this.#best; path.before; path = path.before)
      // A run of unknown characters is one token.
      if (path.piece !== UNKNOWN || path.before.piece !== UNKNOWN) pieces.push(path.piece);
    this.#ids.push(...pieces.reverse());
    this.#best.before = undefined;
  }

  #childOf(parent: number, character: string): number {
    const { labels, firstChildren } = this.#vocabulary;
    let node = parent;
    for (let index = 0; index < character.length; index++) {
      const label = character.charCodeAt(index);
      const end = firstChildren[node + 1]!;
      let low = firstChildren[node]!;
      for (let high = end; low < high;) {
        const middle = (low + high) >> 1;
        if (labels[middle]! < label) low = middle + 1;
        else high = middle;
      }
      if (low === end || labels[low] !== label) return -1;
      node = low;
    }
    return node;
  }
}
