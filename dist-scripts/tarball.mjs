import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from 'tar';
import { readSource, writeOutput } from './program.mjs';

/** The date that npm gives every file, so that equal files make an equal tarball. */
const NPM_EPOCH = new Date('1985-10-26T08:15:00Z');

/** The npm package: no scripts and no dependencies. `npm pack` would keep both, and cannot change the name. */
export async function packTarball({ program, notices, types }, { version, npmPackage, siteUrl, repositoryUrl }) {
  const { scripts: _scripts, devDependencies: _tools, ...source } = JSON.parse(readSource('package.json'));
  const name = npmPackage ?? source.name;
  // npm refuses provenance unless `repository` is the one that the workflow ran in.
  const repository = repositoryUrl && { type: 'git', url: `git+${repositoryUrl}.git` };
  const manifest = { ...source, name, version, homepage: siteUrl || undefined, repository };
  const files = {
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    LICENSE: readSource('LICENSE'),
    'CHANGELOG.md': readSource('CHANGELOG.md'),
    'README.md': readSource('README.md'),
    'dist/THIRD-PARTY-NOTICES.txt': notices,
    'dist/adapter.d.ts': types,
    'dist/memhub.js': program,
  };

  const stage = mkdtempSync(join(tmpdir(), 'memhub-pack-'));
  try {
    for (const [path, content] of Object.entries(files)) {
      writeOutput(join(stage, path), content);
      // The mode must not depend on the umask.
      chmodSync(join(stage, path), path === manifest.bin.memhub ? 0o755 : 0o644);
    }
    const options = { cwd: stage, prefix: 'package', portable: true, mtime: NPM_EPOCH, gzip: { level: 9 } };
    const bytes = await create(options, Object.keys(files)).concat();
    return { name, bytes, fileName: `${name.replace(/^@/, '').replace('/', '-')}-${version}.tgz` };
  } finally {
    rmSync(stage, { recursive: true });
  }
}
