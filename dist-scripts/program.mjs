// Builds the single file, and reads the build's inputs from the environment.
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { bundle } from './bundle.mjs';
import { ROOT } from './root.mjs';
import { licenceNotices } from './notices.mjs';
import { normaliseSite, TARGETS } from './source.mjs';

export const readSource = (path) => readFileSync(join(ROOT, path), 'utf8');

/** The project owns no domain and no npm name, so whoever releases it supplies them. */
export function buildInputs(env = process.env) {
  try {
    return {
      version: JSON.parse(readSource('package.json')).version,
      siteUrl: env.MEMHUB_SITE_URL ? normaliseSite(env.MEMHUB_SITE_URL) : '',
      npmPackage: env.MEMHUB_NPM_PACKAGE?.trim() || undefined,
      repositoryUrl: env.MEMHUB_REPOSITORY_URL?.trim() || undefined,
    };
  } catch (error) {
    console.error(`Cannot build: ${error.message} ${error.hint ?? ''}`);
    process.exit(1);
  }
}

export async function buildProgram(inputs, target = 'portable') {
  const bundled = await bundle({ ...inputs, target, system: TARGETS[target] });
  const notices = licenceNotices(bundled.inputs);
  // The file is distributed on its own, so it includes the licences.
  const licences = `${readSource('LICENSE')}\n${notices}`.replaceAll('*/', '* /').replace(/[^\n -~]/g, ' ');
  return { program: `${bundled.code}/*\n${licences}*/\n`, notices };
}

export function writeOutput(file, content, mode = 0o644) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomic.sync(file, content, { mode, fsync: false });
}

/** Writes the files that the npm package holds. */
export async function writePortable(dist, inputs) {
  const { program, notices } = await buildProgram(inputs);
  writeOutput(join(dist, 'THIRD-PARTY-NOTICES.txt'), notices);
  const types = readSource('src/agents/headless/adapter.ts');
  writeOutput(join(dist, 'adapter.d.ts'), types);
  writeOutput(join(dist, 'memhub.js'), program, 0o755);
  return { program, notices, types };
}
