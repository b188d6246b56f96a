// Looks for input on which a parser takes more than linear time: a seeded pattern of its own pieces, repeated.
// usage: npm run bench:growth -- [PARSER…]
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from '../support/scratch-user.mjs';
import { seeded } from '../support/seeded.mjs';
import { ms, report } from './measure.mjs';

const PATTERNS = Number(process.env.PATTERNS ?? 600);
const [FIRST_CHARS, SMALL_CHARS, LARGE_CHARS] = [12_000, 25_000, 100_000];
/** Only so many of the slowest at the first size are timed again. */
const SUSPECTS = 8;
/** Linear time gives 4, and quadratic 16. */
const WORST_GROWTH = 9;
const NOISE_MS = 20;

const folder = mkdtempSync(join(tmpdir(), 'mh-'));
const outfile = join(folder, 'parsers.cjs');
await build({
  absWorkingDir: ROOT,
  entryPoints: ['test/support/parsers.ts'],
  bundle: true,
  platform: 'node',
  mainFields: ['module', 'main'],
  loader: { '.md': 'text' },
  outfile,
  logLevel: 'error',
});
const { PARSERS, parseOrRefuse } = createRequire(import.meta.url)(outfile);
rmSync(folder, { recursive: true });

function timeOf(parse, [start, unit, end], chars, runs) {
  const text = start + unit.repeat(chars / unit.length) + end;
  const once = () => {
    const began = performance.now();
    parseOrRefuse(parse, text);
    return performance.now() - began;
  };
  return Math.min(...Array.from({ length: runs }, once));
}

const wanted = process.argv.slice(2);
for (const [name, [pieces, parse]] of Object.entries(PARSERS)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const next = seeded(1);
  const below = (limit) => next() % limit;
  const some = (count) => Array.from({ length: count }, () => pieces[below(pieces.length)]).join('');
  const patterns = Array.from({ length: PATTERNS }, () => [some(below(3)), some(1 + below(3)), some(below(3))]);
  const suspects = patterns
    .map((pattern) => ({ pattern, time: timeOf(parse, pattern, FIRST_CHARS, 1) }))
    .toSorted((a, b) => b.time - a.time)
    .slice(0, SUSPECTS)
    .map(({ pattern }) => {
      const [small, large] = [SMALL_CHARS, LARGE_CHARS].map((chars) => timeOf(parse, pattern, chars, 2));
      return { pattern, large, growth: large / small };
    });
  const slowest = suspects.toSorted((a, b) => b.large - a.large)[0];
  report(
    name,
    `at most ${ms(slowest.large)} for 100,000 characters`,
    `${slowest.growth.toFixed(1)} times a quarter of them`,
    JSON.stringify(slowest.pattern),
  );
  for (const { pattern, large } of suspects.filter((each) => each.growth > WORST_GROWTH && each.large > NOISE_MS)) {
    // A garbage collection can cause one such step, but not two in a row.
    const growth = timeOf(parse, pattern, 4 * LARGE_CHARS, 2) / large;
    if (growth <= WORST_GROWTH) continue;
    report('  more than linear', JSON.stringify(pattern), ms(large), `${growth.toFixed(1)} times`);
    process.exitCode = 1;
  }
}
