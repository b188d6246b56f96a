import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { bundle } from './bundle.mjs';
import { licenceNotices } from './notices.mjs';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const { code, inputs } = await bundle(version);
const notices = licenceNotices(inputs);
// The file travels alone, so it carries the licences too.
const licences = `${readFileSync('LICENSE', 'utf8')}\n${notices}`.replaceAll('*/', '* /').replace(/[^\n -~]/g, ' ');
const program = `${code}/*\n${licences}*/\n`;

mkdirSync('dist', { recursive: true });
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices);
writeFileSync('dist/memhub.js.tmp', program, { mode: 0o755 });
renameSync('dist/memhub.js.tmp', 'dist/memhub.js');
console.error(`Built dist/memhub.js ${version} (${(program.length / 1e6).toFixed(1)} MB)`);
