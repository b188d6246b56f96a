// What a download site holds under /cli/. The build and every hub write it; the installers and `update` read it.
import * as z from 'zod';
import { Changelog, Version } from './changelog.ts';
import { MemhubError } from './errors.ts';

/** Each is `process.platform` and `process.arch`. The portable file runs on all of these, and on any other. */
export const TARGETS = {
  'macos-aarch64': 'darwin arm64',
  'macos-x86_64': 'darwin x64',
  'linux-x86_64': 'linux x64',
  'linux-aarch64': 'linux arm64',
  'windows-x86_64': 'win32 x64',
};
export type BuildTarget = keyof typeof TARGETS | 'portable';

/** It ends up in paths and addresses, so it is checked strictly. */
const SitePath = z.string().regex(/^(\w[\w.-]*\/)?\w[\w.-]*$/);

const ReleaseFile = z.object({ path: SitePath, sha256: z.hash('sha256'), size: z.int() });
export type ReleaseFile = z.infer<typeof ReleaseFile>;

const Release = z.object({
  /** By build target. */
  files: z.record(z.string(), ReleaseFile),
  npm: ReleaseFile.extend({ package: z.string(), integrity: z.string() }).optional(),
});

/** Installed programs read this, so fields are only ever added. */
export const Manifest = z.object({
  latest: Version,
  versions: z.record(Version, Release),
  /** Of the newest version, for `update --check`. */
  changelog: Changelog.optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export function releasePath(version: string, target: BuildTarget): string {
  return `${target === 'portable' ? '' : `${target}/`}memhub-${version}.js`;
}

export function filesOf({ versions }: Manifest): ReleaseFile[] {
  return Object.values(versions).flatMap(({ files, npm }) => [...Object.values(files), ...(npm ? [npm] : [])]);
}

/** In the form that `sha256sum -c` reads. */
export function checksumsOf(files: Pick<ReleaseFile, 'path' | 'sha256'>[]): string {
  return files.map(({ sha256, path }) => `${sha256}  ${path}\n`).join('');
}

/** The result is ASCII, with no slash at its end. */
export function normaliseSite(address: string): string {
  const url = URL.parse(address.trim());
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search)
    return url.origin + url.pathname.replace(/\/+$/, '');
  throw new MemhubError(
    'invalid_input',
    `"${address}" is not a site's address.`,
    'Write it like https://example.com/memhub, with no password or query.',
  );
}
