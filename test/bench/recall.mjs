// usage: npm run bench:recall -- [SET_FOLDER…]    (default: the sets in test/fixtures/recall)
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT } from '../support/scratch-user.mjs';
import { scoreRecall } from './score-recall.mjs';

const fixtures = join(ROOT, 'test/fixtures/recall');
const folders =
  process.argv.length > 2
    ? process.argv.slice(2)
    : readdirSync(fixtures)
        .filter((name) => !name.endsWith('.md'))
        .map((name) => join(fixtures, name));
for (const folder of folders) console.log(basename(folder), JSON.stringify(await scoreRecall(folder)));
