// Ingests the Markdown in this project's node_modules twice, and sends it prompts: some about it, most about other things.
import { join } from 'node:path';
import { ROOT, User } from '../support/scratch-user.mjs';
import { median, timed } from './measure.mjs';
import { readRows } from '../support/json-lines.mjs';

const ROUNDS = 3;
/** Model-written. Each names a package whose manual answers it. */
const ABOUT_MANUALS = [
  ['undici', 'how do I configure a proxy agent in undici'],
  ['undici', 'undici throws UND_ERR_HEADERS_TIMEOUT, why?'],
  ['undici', 'use the mock agent to intercept requests in tests'],
  ['ws', 'what does the ws server option perMessageDeflate do'],
  ['jsonc-parser', 'how do I parse a JSONC file with comments and get the errors'],
  ['pg-pool', 'how do I set the connection pool size for pg'],
  ['citty', 'define a sub command in citty'],
  ['consola', 'make the consola logger less verbose with a log level'],
  ['ts-fsrs', 'how do I schedule a card with ts-fsrs'],
  ['prom-client', 'expose a histogram with prom-client'],
  ['uuid', 'generate a uuid v7'],
  ['yaml', 'use yaml parseDocument to keep comments'],
];
const INGEST = ['ingest', '--dir', join(ROOT, 'node_modules'), '--recursive', '--include', '*.md'];

const user = new User({ atHome: true });
try {
  await user.json(['self', 'install']);
  user.command = [user.launcher];
  const times = { first: [], second: [] };
  for (let round = 0; round < ROUNDS; round++) {
    user.env.MEMHUB_STORE = user.path(`store-${round}`);
    await user.json(['hub', 'start']);
    for (const each of Object.values(times)) each.push(await timed(() => user.json(INGEST)));
  }
  const { documents, passages, entities } = await user.json(['stats']);
  console.log(`${documents} documents, ${passages} passages, ${entities} entities`);
  for (const [name, each] of Object.entries(times)) console.log(`${name} ingest: ${median(each).toFixed(0)} ms`);

  const { dispatch } = await user.api();
  let found = 0;
  for (const [name, prompt] of ABOUT_MANUALS)
    found += Number((await dispatch({ type: 'prompt', prompt })).context?.includes(`/node_modules/${name}/`) ?? false);
  console.log(`about the manuals: ${found} of ${ABOUT_MANUALS.length} got the right one`);
  for (const name of ['queries', 'chatter']) {
    const [prompts, replies] = [readRows(join(ROOT, `test/fixtures/recall/coding/${name}.jsonl`)), []];
    const each = [];
    for (const { query } of prompts)
      each.push(await timed(async () => replies.push(await dispatch({ type: 'prompt', prompt: query }))));
    const injected = replies.filter(({ context }) => context?.includes('<recall')).length;
    console.log(`${name}: ${injected} of ${prompts.length} got a passage; ${median(each).toFixed(0)} ms in the hub`);
  }
} finally {
  await user.close();
}
