import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { t } from '../language.ts';
import { Button } from '../ui/controls.tsx';
import { type Run, runsOf } from './terminal-text.ts';

/** Drawing all 5 MB again for each new line would freeze the page. */
const TAIL_CHARS = 200_000;
const NEAR_END_PX = 24;

function elementOf({ content, fg, bg, decorations }: Run, key: number): VNode | string {
  if (!fg && !bg && decorations.length === 0) return content;
  const classes = [bg ? 'on-colour' : fg && 'colour', ...decorations].filter(Boolean).join(' ');
  return (
    <span key={key} class={classes} style={{ '--ink': fg ? `rgb(${fg})` : null, '--paper': bg ? `rgb(${bg})` : null }}>
      {content}
    </span>
  );
}

function tailOf(text: string): string {
  if (text.length <= TAIL_CHARS) return text;
  const tail = text.slice(-TAIL_CHARS);
  return tail.slice(tail.indexOf('\n') + 1) || tail;
}

/** Stays at the end as output comes, unless the reader has scrolled up. */
export function Output({ text }: { text: string }): VNode {
  const [isWhole, setWhole] = useState(false);
  const [box, isAtEnd] = [useRef<HTMLPreElement>(null), useRef(true)];
  const shown = isWhole ? text : tailOf(text);
  const elements = useMemo(() => runsOf(shown).map(elementOf), [shown]);

  useLayoutEffect(() => {
    if (isAtEnd.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [shown]);

  function notePosition(): void {
    const { scrollHeight, scrollTop, clientHeight } = box.current!;
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  return (
    <>
      {shown.length < text.length && <Button onPress={() => setWhole(true)}>{t('Show earlier output')}</Button>}
      <pre class="card output" tabIndex={0} ref={box} onScroll={notePosition}>
        {elements}
      </pre>
    </>
  );
}
