// Markdown as elements, never as HTML. Most notes are plain text, so whatever could drop one of their characters is off.
import markdownIt, { type Token } from 'markdown-it';
import { type ComponentChild, h, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { t } from '../language.ts';

/** A longer text would hold up the page, and is shown as it is. */
const MAX_CHARS = 200_000;
/** The page's own headings come first. */
const HEADING_SHIFT = 2;

const parser = markdownIt({ linkify: true }).disable(['escape', 'entity', 'newline', 'reference', 'lheading']);
parser.validateLink = (url) => /^(?:https?:\/\/|mailto:)/i.test(url);
parser.normalizeLinkText = (text) => text;
// Else main.py would be a link, and git@example.com too.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

function link(href: unknown, children: ComponentChild): VNode {
  return (
    <a href={String(href)} title={String(href)} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function leaf(token: Token): ComponentChild {
  const { type, content } = token;
  if (type === 'inline') return elementsOf(token.children!);
  if (type === 'code_inline') return <code>{content}</code>;
  if (type === 'fence' || type === 'code_block') return h('pre', { tabIndex: 0 }, <code>{content}</code>);
  // To load an image would tell its server who reads the note.
  if (type === 'image') return link(token.attrGet('src'), content || token.attrGet('src'));
  return type === 'hr' ? <hr /> : content;
}

/** The marks in `__init__`, `2*3*4` and two globs on one line are no emphasis. */
function isEmphasis({ markup }: Token, before = '', [first, second]: Token[]): boolean {
  const start = first?.content || second?.content || '';
  return markup.startsWith('*') && !/[\w/\\.-]$/.test(before) && !/^[/.]/.test(start);
}

function elementsOf(tokens: Token[], lines: string[] = []): ComponentChild[] {
  const open: { index: number; children: ComponentChild[] }[] = [{ index: -1, children: [] }];

  function wrap(index: number, children: ComponentChild[]): ComponentChild {
    const token = tokens[index]!;
    const { tag, markup, info, level, map } = token;
    if (tag === 'a') return link(token.attrGet('href'), children);
    if (tag === 'li') return <li value={info ? Number(info) : undefined}>{children}</li>;
    if (tag === 'p' && level === 0) return h('p', null, /^\s*/.exec(lines[map![0]]!)![0], children);
    if (/^h\d$/.test(tag)) return h(`h${Math.min(6, Number(tag[1]) + HEADING_SHIFT)}`, null, children);
    if (tag !== 'em' && tag !== 'strong') return h(tag, null, children);
    const before = tokens[index - 1]?.content || tokens[index - 2]?.content;
    return isEmphasis(token, before, tokens.slice(index + 1, index + 3))
      ? h(tag, null, children)
      : [markup, children, markup];
  }

  for (const [index, token] of tokens.entries()) {
    if (token.nesting === 1) open.push({ index, children: [] });
    else {
      const closed = token.nesting === -1 && open.pop();
      open.at(-1)!.children.push(closed ? wrap(closed.index, closed.children) : leaf(token));
    }
  }
  return open[0]!.children;
}

function useRendered(text: string): { rendered: VNode; isPlain: boolean } {
  return useMemo(() => {
    const tokens = text.length > MAX_CHARS ? [] : parser.parse(text, {});
    const isPlain = tokens.every(
      ({ tag, children }) =>
        tag === 'p' || children?.every(({ type, markup }) => type === 'text' || markup === 'linkify'),
    );
    const rendered =
      tokens.length > 0 ? (
        <div class="markdown">{elementsOf(tokens, text.split(/\r\n?|\n/))}</div>
      ) : (
        <div class="text">{text}</div>
      );
    return { rendered, isPlain };
  }, [text]);
}

export function Markdown({ text }: { text: string }): VNode {
  return useRendered(text).rendered;
}

/** As one run of text, for a list. */
export function MarkdownExcerpt({ text }: { text: string }): VNode {
  const parts = useMemo(() => parser.parse(text, {}).filter(({ content }) => content), [text]);
  return (
    <p class="excerpt">
      {parts.map(({ children, content }) => [children ? elementsOf(children) : <code>{content}</code>, ' '])}
    </p>
  );
}

/** With a switch to the source, which is what agents get, if that looks any different. */
export function MarkdownOrSource({ text }: { text: string }): VNode {
  const { rendered, isPlain } = useRendered(text);
  const [isSource, setSource] = useState(false);
  return (
    <div class="with-source">
      {!isPlain && (
        <button type="button" aria-pressed={isSource} onClick={() => setSource(!isSource)}>
          {t('Source')}
        </button>
      )}
      {isSource ? <pre>{text}</pre> : rendered}
    </div>
  );
}
