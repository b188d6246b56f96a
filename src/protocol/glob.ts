/**
 * Path globs treat `/` and leading dots specially, and their regular expressions backtrack on every `*`.
 * Retrying from the last `*` alone is enough here, and keeps the time linear in the command's length.
 */
export function matchesGlob(pattern: string, text: string): boolean {
  let [inPattern, inText, lastStar, resumeAt] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (pattern[inPattern] === '*') [lastStar, resumeAt] = [inPattern++, inText];
    else if (pattern[inPattern] === '?' || pattern[inPattern] === text[inText])
      [inPattern, inText] = [inPattern + 1, inText + 1];
    else if (lastStar >= 0) [inPattern, inText] = [lastStar + 1, ++resumeAt];
    else return false;
  }
  return /^\**$/.test(pattern.slice(inPattern));
}
