// Which package of a monorepo a folder is in.
import { readdirSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { dirname, join } from 'pathe';

const MANIFEST =
  /^(?:package\.json|deno\.jsonc?|Cargo\.toml|go\.mod|pyproject\.toml|setup\.py|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|pubspec\.yaml|mix\.exs|Package\.swift|.+\.[cf]sproj)$/;

/** The nearest folder with a manifest, at or above `folder` and below `root`. Both it and `folder` are from `root`. */
export function packageOf(root: string, folder: string): string | undefined {
  if (folder === '' || folder === '.' || folder.startsWith('..')) return undefined;
  const [, names] = attempt(() => readdirSync(join(root, folder)));
  const isPackage = !/(?:^|\/)node_modules(?:\/|$)/.test(folder) && names?.some((name) => MANIFEST.test(name));
  return isPackage ? folder : packageOf(root, dirname(folder));
}
