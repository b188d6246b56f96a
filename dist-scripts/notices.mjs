import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './root.mjs';

const DATA_NOTICE = join(ROOT, 'src/hub/text/words/NOTICE');

function packageNotice(relative) {
  const folder = join(ROOT, relative);
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.toSorted().map((file) => readFileSync(`${folder}/${file}`, 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** The licences of the packages that `inputs` come from, and of the bundled word lists. */
export function licenceNotices(inputs) {
  const folders = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...[...folders].toSorted().map(packageNotice), readFileSync(DATA_NOTICE, 'utf8').trim()];
  return ['memhub includes the following work.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`) + '\n';
}
