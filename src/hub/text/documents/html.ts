import { Parser } from 'htmlparser2';
import { MemhubError } from '../../../protocol/errors.ts';
import { oneLine } from '../../../protocol/text.ts';

const words = (list: string): Set<string> => new Set(list.split(' '));
const UNREAD = words('script style noscript template svg nav title iframe button select');
const BLOCKS = words(
  'p div section article main header footer aside blockquote ul ol dl table figure details summary hr',
);
const LINES = words('br li dt dd');
/** Without its marks, 10³ would read as 103, and a struck-out price as the price. */
const INLINE = new Map(
  Object.entries({ code: ['`', '`'], sup: ['^', ''], del: ['~~', '~~'], s: ['~~', '~~'], strike: ['~~', '~~'] }),
);
/** The link beside a heading, which would add its "#" or "¶" to it. */
const PERMALINK = /\b(headerlink|header-anchor|hash-link)\b/;
/** The parser's time grows with the square of the depth. */
const MAX_DEPTH = 2000;
const FENCE = '`````';

/** What a page says, with the headings, lists and code that passages and answers need. */
export function htmlToMarkdown(html: string): { title: string; text: string } {
  const pieces: string[] = [];
  const add = (piece: string): void => void (piece && pieces.push(piece));
  const markOf = marker();
  let [title, inTitle, unread, inPre, depth] = ['', false, 0, 0, 0];
  new Parser({
    onopentag(name, attributes) {
      if (++depth > MAX_DEPTH)
        throw new MemhubError('invalid_input', `Its elements are nested more than ${MAX_DEPTH} deep.`);
      inTitle = name === 'title' && unread === 0;
      const isPermalink = name === 'a' && PERMALINK.test(attributes.class ?? '');
      if (unread > 0 || UNREAD.has(name) || 'hidden' in attributes || isPermalink) unread++;
      else if (name === 'pre') add(inPre++ === 0 ? `\n\n${FENCE}\n` : '');
      else if (inPre === 0 || name === 'br') add(markOf(name, 'open', pieces.at(-1)));
    },
    onclosetag(name) {
      depth--;
      inTitle = false;
      if (unread > 0) unread--;
      else if (name === 'pre') add(--inPre === 0 ? `\n${FENCE}\n\n` : '');
      else if (inPre === 0) add(markOf(name, 'close', pieces.at(-1)));
    },
    ontext(text) {
      if (inTitle) title += text;
      if (unread > 0) return;
      const spaced = text.replace(/\s+/g, ' ');
      add(inPre > 0 ? text : pieces.at(-1)?.at(-1)?.trim() ? spaced : spaced.trimStart());
    },
  }).end(html);
  const lines = pieces
    .join('')
    .split('\n')
    .map((line) => line.trimEnd());
  return {
    title: oneLine(title),
    text: lines
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
  };
}

/** Gives the Markdown for each tag of one page, in turn. `previous` is what was written last. */
function marker(): (name: string, side: 'open' | 'close', previous?: string) => string {
  /** For each open list, its last number, if it is numbered. */
  const lists: (number | undefined)[] = [];
  let [cells, headerCells, rows, inCell] = [0, 0, 0, false];
  return (name, side, previous = '') => {
    const opens = side === 'open';
    if (name === 'ul' || name === 'ol') void (opens ? lists.push(name === 'ol' ? 0 : undefined) : lists.pop());
    if (name === 'table') rows = 0;
    if (name === 'td' || name === 'th') {
      inCell = opens;
      if (opens) [cells, headerCells] = [cells + 1, headerCells + Number(name === 'th')];
      return opens ? '' : ' | ';
    }
    if (name === 'tr') {
      if (opens) [cells, headerCells] = [0, 0];
      return opens ? '\n| ' : rows++ === 0 && headerCells > 1 ? `\n|${'---|'.repeat(cells)}` : '';
    }
    const mark = INLINE.get(name)?.[Number(!opens)];
    if (mark !== undefined) return mark;
    const isHeading = /^h[1-6]$/.test(name);
    if (inCell) return BLOCKS.has(name) || LINES.has(name) || isHeading ? (previous.endsWith(' ') ? '' : ' ') : '';
    // A paragraph that begins a list item or a heading stays on its line.
    if (BLOCKS.has(name)) return /^\n+(-|#+|\d+\.) $/.test(previous) ? '' : '\n\n';
    if (isHeading) return opens ? `\n\n${'#'.repeat(Number(name[1]))} ` : '\n\n';
    if (!opens || !LINES.has(name)) return '';
    if (name !== 'li') return '\n';
    return lists.at(-1) === undefined ? '\n- ' : `\n${++lists[lists.length - 1]!}. `;
  };
}
