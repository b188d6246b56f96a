// Forces give a graph its shape. Each dot then takes the nearest place where its label touches no other.
import { forceLink, forceManyBody, forceSimulation, forceX, forceY } from 'd3-force';
import type { Graph } from '../../src/protocol/console-routes.ts';

export const LABEL_PX = 12;
const MAX_LABEL_WIDTH = 150;
const GAP = 6;
const MARGIN = 16;
/** In square pixels. */
const ROOM_FOR_A_DOT = 11_000;

type Dot = Graph['nodes'][number] & { x: number; y: number; radius: number; label: string; half: number };
type Line = { source: Dot; target: Dot };

const bottomOf = ({ y, radius }: Dot): number => y + radius + 1.4 * LABEL_PX;

export function layOut({ nodes, edges }: Graph, width: number): { dots: Dot[]; lines: Line[]; height: number } {
  const most = Math.max(...nodes.map(({ memories }) => memories));
  const canvas = document.createElement('canvas').getContext('2d')!;
  canvas.font = `${LABEL_PX}px ${getComputedStyle(document.body).fontFamily}`;
  const widthOf = (text: string): number => canvas.measureText(text).width;
  const dots = nodes.map((node) => {
    const [label, radius] = [shortened(node.name, widthOf), 4 + 11 * Math.sqrt(node.memories / most)];
    return { ...node, label, radius, half: Math.max(radius, widthOf(label) / 2) } as Dot;
  });
  // The simulation positions the dots, and replaces the names in each line's `source` and `target` with the dots.
  const lines = edges.map(({ from, to }) => ({ source: from, target: to }) as unknown as Line);
  forceSimulation(dots)
    .force(
      'link',
      forceLink<Dot, Line>(lines)
        .id(({ name }) => name)
        .distance(85),
    )
    .force('apart', forceManyBody().strength(-220))
    .force('x', forceX().strength(0.1))
    .force('y', forceY().strength(0.1))
    .stop()
    .tick(300);

  const area = dots.length * ROOM_FOR_A_DOT;
  const span = Math.min(width - MAX_LABEL_WIDTH / 2 - 2 * MARGIN, 1.6 * Math.sqrt(area));
  stretch(dots, 'x', width / 2, span);
  stretch(dots, 'y', 0, area / Math.max(span, 400));
  const placed: Dot[] = [];
  for (const dot of dots.toSorted((a, b) => b.memories - a.memories)) placed.push(settle(dot, placed, width));
  const top = Math.min(...dots.map(({ y, radius }) => y - radius)) - MARGIN;
  for (const dot of dots) dot.y -= top;
  return { dots, lines, height: Math.ceil(Math.max(...dots.map(bottomOf)) + MARGIN) };
}

/** A path's end tells the most. */
function shortened(name: string, widthOf: (text: string) => number): string {
  if (widthOf(name) <= MAX_LABEL_WIDTH) return name;
  const letters = [...name];
  const isPath = name.includes('/');
  while (widthOf(`…${letters.join('')}`) > MAX_LABEL_WIDTH) letters.splice(isPath ? 0 : -1, 1);
  return isPath ? `…${letters.join('')}` : `${letters.join('')}…`;
}

function stretch(dots: Dot[], axis: 'x' | 'y', middle: number, span: number): void {
  const places = dots.map((dot) => dot[axis]);
  const [low, high] = [Math.min(...places), Math.max(...places)];
  for (const dot of dots) dot[axis] = middle + (span * (dot[axis] - (low + high) / 2)) / Math.max(high - low, 100);
}

/** Searches along a spiral. It ends, since there is no limit above or below. */
function settle(dot: Dot, placed: Dot[], width: number): Dot {
  const { x, y, half, radius } = dot;
  const touches = (other: Dot): boolean =>
    Math.abs(dot.x - other.x) < half + other.half + GAP &&
    dot.y - radius < bottomOf(other) + GAP &&
    other.y - other.radius < bottomOf(dot) + GAP;
  for (let angle = 0; angle === 0 || placed.some(touches); angle += 0.2) {
    dot.x = Math.max(half + GAP, Math.min(width - half - GAP, x + angle * Math.cos(angle)));
    dot.y = y + angle * Math.sin(angle);
  }
  return dot;
}
