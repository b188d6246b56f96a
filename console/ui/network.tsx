import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from 'd3-force';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Graph } from '../../src/protocol/console-routes.ts';

const LABEL_CHARS = 22;
const MARGIN = 70;
const SMALLEST_SIDE = 480;

type Dot = Graph['nodes'][number] & { x: number; y: number; radius: number };

function layOut({ nodes, edges }: Graph): { dots: Dot[]; lines: { source: Dot; target: Dot }[] } {
  const most = Math.max(...nodes.map(({ memories }) => memories));
  // The simulation positions the dots, and replaces the names in each line's `source` and `target` with the dots.
  const dots = nodes.map((node) => ({ ...node, radius: 4 + 11 * Math.sqrt(node.memories / most) }) as Dot);
  const lines = edges.map(({ from, to }) => ({ source: from, target: to }) as unknown as { source: Dot; target: Dot });
  forceSimulation(dots)
    .force(
      'link',
      forceLink<Dot, (typeof lines)[number]>(lines)
        .id(({ name }) => name)
        .distance(85),
    )
    .force('apart', forceManyBody().strength(-220))
    .force('labels', forceCollide(42))
    .force('x', forceX().strength(0.08))
    .force('y', forceY().strength(0.11))
    .stop()
    .tick(300);
  return { dots, lines };
}

function spanOf(places: number[]): [start: number, length: number] {
  const [low, high] = [Math.min(...places), Math.max(...places)];
  const length = Math.max(SMALLEST_SIDE, high - low + 2 * MARGIN);
  return [(low + high - length) / 2, length];
}

function shortened(name: string): string {
  const letters = [...name];
  return letters.length > LABEL_CHARS ? `…${letters.slice(1 - LABEL_CHARS).join('')}` : name;
}

export function Network({
  graph,
  chosen,
  hrefOf,
}: {
  graph: Graph;
  chosen?: string;
  hrefOf(name: string): string;
}): VNode {
  const { dots, lines } = useMemo(() => layOut(graph), [graph]);
  const [[left, width], [top, height]] = [spanOf(dots.map(({ x }) => x)), spanOf(dots.map(({ y }) => y))];
  return (
    <svg
      class="card network"
      viewBox={`${left} ${top} ${width} ${height}`}
      aria-label="Entities that are mentioned together"
    >
      {lines.map(({ source, target }, index) => (
        <line key={index} x1={source.x} y1={source.y} x2={target.x} y2={target.y} />
      ))}
      {dots.map(({ name, type, memories, x, y, radius }) => (
        <a key={name} href={hrefOf(name)} aria-label={name} aria-current={name.toLowerCase() === chosen?.toLowerCase()}>
          <title>{`${name}: ${type}, in ${memories}`}</title>
          <circle cx={x} cy={y} r={radius} />
          <text x={x} y={y + radius + 13}>
            {shortened(name)}
          </text>
        </a>
      ))}
    </svg>
  );
}
