// Replays the commands of real Claude Code transcripts, and prints each one after which the agent would be asked to save.
// usage: node test/bench/struggles.mjs TRANSCRIPTS, a folder with *.jsonl files at any depth
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from '../support/scratch-user.mjs';
import { callsIn } from './tool-calls.mjs';

const outfile = join(ROOT, 'dist/bench/struggles.cjs');
const contents = "export * from './client/struggles.ts'; export * from './digest/error-lines.ts';";
await build({ stdin: { contents, resolveDir: join(ROOT, 'src') }, bundle: true, platform: 'node', outfile });
const { errorLinesOf, Struggles } = createRequire(import.meta.url)(outfile);

const folder = process.argv[2];
const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.jsonl'));
const counts = { sessions: files.length, commands: 0, failures: 0, requests: 0 };
let passingMs = 0;
for (const file of files) {
  const struggles = new Struggles();
  for (const event of callsIn(join(folder, file)).flat()) {
    if (event.type !== 'post_exec') continue;
    const error = errorLinesOf(event);
    const start = performance.now();
    const asks = struggles.endsWith({ ...event, error });
    if (!error) passingMs += performance.now() - start;
    if (asks) console.log(`${file}: ${JSON.stringify(event.command.slice(0, 120))}`);
    counts.commands++;
    counts.failures += Number(Boolean(error));
    counts.requests += Number(asks);
  }
}
console.log(counts, `${((1000 * passingMs) / (counts.commands - counts.failures)).toFixed(0)} µs a passing command`);
