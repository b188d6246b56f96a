// Notes that should come while an agent works, and the steps that bring them.
import { join } from 'node:path';
import { write } from './user.ts';

export const OPENSSL =
  'The webpack build fails with ERR_OSSL_EVP_UNSUPPORTED on Node 17 and later. Set NODE_OPTIONS=--openssl-legacy-provider.';
export const GENERATED = 'src/api/client.ts is generated from openapi.yaml. Do not edit it; run `make client`.';
export const ERROR = `Error: error:0308010C:digital envelope routines::unsupported\n  code: 'ERR_OSSL_EVP_UNSUPPORTED'`;

const modules = (verb, count) => Array.from({ length: count }, (_, index) => `${verb} module ${index}\n`).join('');

/** The error is between two runs of so many lines, of about 20 characters each. */
export const buildLog = (before, after = before) =>
  `${modules('building', before)}${ERROR}\n${modules('cleaning', after)}`;

/** Saves both notes. Returns the generated file, and a command that fails with this log. */
export async function prepareWork(user, log, cwd = user.cwd) {
  const file = write(join(cwd, 'src/api/client.ts'), 'export {};\n');
  write(join(cwd, 'bundle.sh'), `cat <<'END'\n${log}END\nexit 1\n`);
  for (const note of [OPENSSL, GENERATED]) await user.json(['memorize', note], { cwd });
  return { file, command: 'sh bundle.sh' };
}

/** How often each request to the model has this text. */
export const timesIn = (requests, text) => requests.map((request) => request.split(text).length - 1);
