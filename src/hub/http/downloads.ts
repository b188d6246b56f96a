// A hub is a download site too: the installers, pointing at it, and the one file that it runs.
import { type Context as Http, Hono } from 'hono';
import { changelogOf } from '../../protocol/changelog.ts';
import { MemhubError } from '../../protocol/errors.ts';
import { checksumsOf, filesOf, type Manifest, releasePath } from '../../protocol/release.ts';
import { VERSION } from '../../protocol/version.ts';
import { sha256 } from '../../system/hash.ts';
import { installersFor } from '../../system/installers.ts';

export function downloadRoutes(readProgram: () => Uint8Array<ArrayBuffer>, baseUrlOf: (http: Http) => string): Hono {
  const path = releasePath(VERSION, BUILD_TARGET);
  let manifest: Manifest | undefined;
  let program: Uint8Array<ArrayBuffer> | undefined;

  return new Hono().get('/*', (http) => {
    program ??= readProgram();
    manifest ??= {
      latest: VERSION,
      changelog: changelogOf(VERSION),
      versions: { [VERSION]: { files: { [BUILD_TARGET]: { path, sha256: sha256(program), size: program.length } } } },
    };
    // The installers depend on the request's headers, so no cache may hand them to someone else.
    http.header('cache-control', 'no-store');
    http.header('x-content-type-options', 'nosniff');
    const name = http.req.path.slice('/cli/'.length);
    if (name === path) return http.body(program, 200, { 'content-type': 'text/javascript; charset=utf-8' });
    // By `hub`, the installers know that `memhub setup` should offer this address.
    if (name === 'manifest.json') return http.json({ ...manifest, hub: true });

    const installers = installersFor(baseUrlOf(http));
    if (Object.hasOwn(installers, name)) return http.text(installers[name]!);
    const scripts = Object.entries(installers).map(([script, text]) => ({ path: script, sha256: sha256(text) }));
    const files = [...scripts, ...filesOf(manifest)];
    if (name === 'SHA256SUMS') return http.text(checksumsOf(files));
    const names = [...files.map((file) => file.path), 'manifest.json', 'SHA256SUMS'];
    throw new MemhubError('not_found', `There is no ${http.req.path}.`, `Under /cli/ are ${names.join(', ')}.`);
  });
}
