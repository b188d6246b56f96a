// Ten megabytes of brackets would take hundreds to parse, so the shape of JSON from outside is checked first.
import { LIMITS } from './limits.ts';

/** The limit that the text exceeds, if any. */
export function jsonExcess(text: string): string | undefined {
  let depth = 0;
  let values = 1;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const mark = text[index];
    if (mark === '"') isInString = !isInString;
    else if (isInString) index += Number(mark === '\\');
    else if (mark === ']' || mark === '}') depth--;
    else if (mark === ',' || mark === '[' || mark === '{') {
      if (++values > LIMITS.jsonValues) return `holds over ${LIMITS.jsonValues.toLocaleString('en')} values`;
      if (mark !== ',' && ++depth > LIMITS.jsonDepth) return `is nested over ${LIMITS.jsonDepth} deep`;
    }
  }
  return undefined;
}
