// Most sessions are named by their first prompt, which often spends its whole line on a slash command's paths.
import { clipBytes, oneLine } from '../../../protocol/text.ts';

const TITLE_BYTES = 120;
const HEADING = /^#+ (.*)[^]*/;
/** Some agents name a session as they would a branch. */
const SLUG = /^[a-z\d]+(?:-[a-z\d]+){2,}$/;
/** Two folders or more before a file's name, or any in a mention. A date that starts the name says nothing new. */
const FOLDERS = /(?<!\S)(?:@\/?(?:[\w.~-]+\/)+|\/?(?:[\w.~-]+\/){2,})(?:\d{4}-\d\d-\d\d[_-])?(?=[\w.-]+\.[a-z]+\b)/g;

export function titleFrom(text: string): string {
  const line = oneLine(text.slice(0, 1000).replace(HEADING, '$1').replaceAll('\\\n', ' '));
  return clipBytes(SLUG.test(line) ? line.replaceAll('-', ' ') : line.replace(FOLDERS, ''), TITLE_BYTES);
}
