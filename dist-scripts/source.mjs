// Bundles the TypeScript modules that the build needs, since Node 20 cannot import them.
import { build } from 'esbuild';
import { rawImports } from './bundle.mjs';
import { ROOT } from './root.mjs';

const modules = [
  'src/protocol/changelog.ts',
  'src/protocol/release.ts',
  'src/system/installers.ts',
  'src/system/hash.ts',
  'site/page.ts',
];
const { outputFiles } = await build({
  stdin: { contents: modules.map((name) => `export * from './${name}';`).join(''), resolveDir: ROOT },
  bundle: true,
  write: false,
  platform: 'node',
  format: 'esm',
  plugins: [rawImports],
});

export const {
  changelogOf,
  TARGETS,
  Manifest,
  releasePath,
  filesOf,
  checksumsOf,
  normaliseSite,
  installersFor,
  sha256,
  renderPage,
} = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
