import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Graph } from '../../src/protocol/console-routes.ts';
import { t } from '../language.ts';
import { LABEL_PX, layOut } from './network-layout.ts';

function Drawing({ graph, width, chosen, hrefOf }: NetworkProps & { width: number }): VNode {
  const { dots, lines, height } = useMemo(() => layOut(graph, width), [graph, width]);
  return (
    <svg width={width} height={height} font-size={LABEL_PX} aria-label={t('Entities that are mentioned together')}>
      {lines.map(({ source, target }, index) => (
        <line key={index} x1={source.x} y1={source.y} x2={target.x} y2={target.y} />
      ))}
      {dots.map(({ name, label, memories, x, y, radius }) => (
        <a key={name} href={hrefOf(name)} aria-label={name} aria-current={name.toLowerCase() === chosen?.toLowerCase()}>
          <title>{t('{name}, in {count} memory|{name}, in {count} memories', { name, count: memories })}</title>
          <circle cx={x} cy={y} r={radius} />
          <text x={x} y={y + radius + LABEL_PX}>
            {label}
          </text>
        </a>
      ))}
    </svg>
  );
}

interface NetworkProps {
  graph: Graph;
  chosen?: string;
  hrefOf(name: string): string;
}

/** Laid out for the width that it has, and never scaled, so that a phone can read it. */
export function Network(props: NetworkProps): VNode {
  const card = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry!.contentRect.width)));
    observer.observe(card.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="card network" ref={card} aria-busy={width === 0 || undefined}>
      {width > 0 && <Drawing width={width} {...props} />}
    </div>
  );
}
