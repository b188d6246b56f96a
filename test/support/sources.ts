// For tests that build memhub again, somewhere else.
import { inject } from 'vitest';

export const SOURCES = [
  'package.json',
  'package-lock.json',
  'CHANGELOG.md',
  'LICENSE',
  'README.md',
  'console',
  'dist-scripts',
  'installer',
  'site',
  'src',
  'tsconfig.json',
];

/** What npm needs, in a scratch home, to reach the registry that the developer uses. */
export function registryEnv() {
  const isNeeded = ([name]) => /^(https?_proxy|no_proxy|node_extra_ca_certs)$/i.test(name);
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(isNeeded)),
    npm_config_registry: inject('npmRegistry'),
  };
}
