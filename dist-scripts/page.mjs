import { build } from 'esbuild';
import { ROOT } from './bundle.mjs';
import { renderPage } from './source.mjs';

async function minified(entry) {
  const options = { absWorkingDir: ROOT, bundle: true, minify: true, write: false, target: 'es2020' };
  return (await build({ ...options, entryPoints: [entry] })).outputFiles[0].text.trim();
}

/** The site's one page, with its style and script inside. */
export async function buildPage(manifest, inputs) {
  const assets = { style: await minified('site/style.css'), script: await minified('site/browser.ts') };
  return renderPage(manifest, { ...inputs, ...assets });
}
