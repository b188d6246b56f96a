// `npm run build`; with --current, `npm run package-current`.
import { buildInputs } from './program.mjs';
import { buildRelease } from './release.mjs';
import { TARGETS } from './source.mjs';

const onlyCurrent = process.argv.includes('--current');
const system = `${process.platform} ${process.arch}`;
const targets = Object.keys(TARGETS).filter((target) => !onlyCurrent || TARGETS[target] === system);
const inputs = buildInputs();

const { files, npm } = (await buildRelease('dist', inputs, targets)).versions[inputs.version];
const artifact = targets.length === 1 ? `cli/${files[targets[0]].path}` : '';
if (targets.length === 0) console.error(`There is no artifact for ${system}; the portable file runs on it.`);
console.error(
  `Built dist/memhub.js (${(files.portable.size / 1e6).toFixed(1)} MB), dist/${npm.path} and dist/site/${artifact}`,
);
