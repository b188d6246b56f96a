// Adds one version to a dist folder: the portable file, the npm tarball and the site, which keeps earlier versions.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { compareVersions } from 'compare-versions';
import { buildProgram, writeOutput, writePortable } from './program.mjs';
import {
  changelogOf,
  checksumsOf,
  filesOf,
  installersFor,
  Manifest,
  releasePath,
  renderPage,
  sha256,
  TARGETS,
} from './source.mjs';
import { packTarball } from './tarball.mjs';
import { buildForBrowser } from './bundle.mjs';

export async function buildRelease(dist, inputs, targets = Object.keys(TARGETS)) {
  const { version } = inputs;
  const inSite = (path) => join(dist, 'site/cli', path);
  const earlier = readManifest(inSite('manifest.json'));

  const portable = await writePortable(dist, inputs);
  writeOutput(inSite(releasePath(version, 'portable')), portable.program, 0o755);
  await Promise.all(
    targets.map(async (target) =>
      writeOutput(inSite(releasePath(version, target)), (await buildProgram(inputs, target)).program, 0o755),
    ),
  );

  const tarball = await packTarball(portable, inputs);
  // So that `dist/*.tgz` is always the one to publish.
  for (const name of readdirSync(dist)) if (name.endsWith('.tgz')) rmSync(join(dist, name));
  for (const file of [join(dist, tarball.fileName), inSite(tarball.fileName)]) writeOutput(file, tarball.bytes);

  const describe = (path, bytes = readFileSync(inSite(path))) => ({ path, sha256: sha256(bytes), size: bytes.length });
  const built = ['portable', ...Object.keys(TARGETS)].filter((target) =>
    existsSync(inSite(releasePath(version, target))),
  );
  const integrity = `sha512-${createHash('sha512').update(tarball.bytes).digest('base64')}`;
  const versions = {
    ...earlier.versions,
    [version]: {
      files: Object.fromEntries(built.map((target) => [target, describe(releasePath(version, target))])),
      npm: { ...describe(tarball.fileName), package: tarball.name, integrity },
    },
  };
  const manifest = manifestOf(versions, version, earlier.changelog);

  const installers = Object.entries(installersFor(inputs.siteUrl));
  for (const [name, text] of installers) writeOutput(inSite(name), text);
  writeOutput(inSite('SHA256SUMS'), checksumsOf([...installers.map(([name]) => describe(name)), ...filesOf(manifest)]));
  writeOutput(inSite('manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  writeOutput(join(dist, 'site/index.html'), await buildPage(manifest, inputs));
  return manifest;
}

function readManifest(file) {
  try {
    return existsSync(file)
      ? Manifest.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))))
      : { versions: {} };
  } catch (cause) {
    throw new Error(`${file} is damaged, so its versions would be lost. Restore it, or delete it.`, { cause });
  }
}

/** A pre-release can be pinned, and is the latest only while there is nothing else. */
function manifestOf(versions, built, earlierChangelog) {
  const newestFirst = Object.keys(versions).toSorted((a, b) => compareVersions(b, a));
  return Manifest.parse({
    latest: newestFirst.find((version) => !version.includes('-')) ?? newestFirst[0],
    versions: Object.fromEntries(newestFirst.map((version) => [version, versions[version]])),
    // A patch of an old version must not drop the entries of newer ones.
    changelog: built === newestFirst[0] ? changelogOf(built) : earlierChangelog,
  });
}

/** The site's one page, with its style and script inside. */
async function buildPage(manifest, inputs) {
  const [style, script] = await Promise.all(['site/style.css', 'site/browser.ts'].map(buildForBrowser));
  return renderPage(manifest, { ...inputs, style: style.text, script: script.text });
}
