// Replays recorded output through `memhub run`.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ROOT, write } from './scratch-user.mjs';

const FOLDER = join(ROOT, 'test/fixtures/run');

export const RUN_SETS = readdirSync(FOLDER).filter((name) => !name.includes('.'));

export function casesOf(set) {
  const cases = JSON.parse(readFileSync(join(FOLDER, set, 'cases.json'), 'utf8'));
  return Object.entries(cases).map(([name, fields]) => ({ name, file: join(FOLDER, set, `${name}.txt`), ...fields }));
}

export async function replay(user, { file, argv: [program, ...args], exit, must_keep }) {
  const script = write(join(user.tmp, basename(program)), `#!/bin/sh\ncat "$RECORDING"\nexit ${exit}\n`, 0o755);
  const { code, stdout } = await user.run(['run', script, ...args], { env: { RECORDING: file } });
  const lost = must_keep.filter((fact) => !stdout.includes(fact));
  return { code, lost, removed: 1 - Buffer.byteLength(stdout) / statSync(file).size };
}
