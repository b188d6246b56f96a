import { looksLikeError } from '../error-words.ts';
import { type Filter, noise } from './filter.ts';

export const BINARY = noise('binary data');

const CONTROL = /[␀-␦]/;

/** Text in another encoding is undecodable too, but holds no control characters. */
export const binary: Filter = {
  content: /\uFFFD.{0,40}[␀-␦]|␀{8}/,
  classify: (lines) =>
    lines.map((line) => {
      const isBinary =
        (line.includes('\uFFFD') && (CONTROL.test(line) || !/\w{4}/.test(line))) || line.includes('␀'.repeat(8));
      return isBinary && !(looksLikeError(line) && /\w{3} \w{3}/.test(line)) ? BINARY : undefined;
    }),
};
