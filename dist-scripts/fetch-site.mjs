// `npm run fetch-site`: copies the releases at MEMHUB_SITE_URL into dist/site, so that the next build keeps them.
import { buildInputs, writeOutput } from './program.mjs';
import { filesOf, Manifest, sha256 } from './source.mjs';

const { siteUrl } = buildInputs();
if (!siteUrl) throw new Error('Set MEMHUB_SITE_URL to the published site.');

async function bytesOf(reply) {
  if (!reply.ok) throw new Error(`HTTP ${reply.status} from ${reply.url}`);
  return Buffer.from(await reply.arrayBuffer());
}

const reply = await fetch(`${siteUrl}/cli/manifest.json`);
if (reply.status === 404) console.error(`${siteUrl} has no release yet.`);
else {
  const text = await bytesOf(reply);
  const manifest = Manifest.parse(JSON.parse(text));
  for (const file of filesOf(manifest)) {
    const bytes = await bytesOf(await fetch(`${siteUrl}/cli/${file.path}`));
    if (sha256(bytes) !== file.sha256) throw new Error(`${file.path} does not match the manifest.`);
    writeOutput(`dist/site/cli/${file.path}`, bytes);
  }
  writeOutput('dist/site/cli/manifest.json', text);
  console.error(`Fetched ${Object.keys(manifest.versions).join(', ')}`);
}
