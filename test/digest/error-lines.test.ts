import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { errorLinesOf } from '../../src/digest/error-lines.ts';
import { ROOT } from '../support/scratch-user.mjs';

test.each([
  ['first', 'pytest-fail', 'Error'],
  ['first', 'unknown-cr-progress-mid-error', 'could not copy product-0131.webp'],
  ['first', 'vitest-fail-color', 'AssertionError: expected 17399 to be 17400'],
  ['second', 'cargo-borrow-error', 'error[E0382]: borrow of moved value'],
  ['second', 'cmake-link-error', "undefined reference to `weigh'"],
  ['second', 'go-panic-and-build-error', 'panic: assignment to entry in nil map'],
  ['second', 'jest-many-failures', 'connect ECONNREFUSED'],
  ['second', 'maven-surefire', 'IllegalStateException: bad manifest'],
  ['second', 'webpack', "Can't resolve 'left-padd'"],
])('picks the cause out of %s/%s', (set, name, cause) => {
  const read = (file) => readFileSync(join(ROOT, 'test/fixtures/run', set, file), 'utf8');
  const { argv, exit } = JSON.parse(read('cases.json'))[name];
  const lines = errorLinesOf({ command: argv.join(' '), exit_code: exit, output: read(`${name}.txt`) });
  expect(lines).toContain(cause);
  expect(lines.split('\n').length).toBeLessThanOrEqual(8);
});

test.each([
  ['pytest -v', 1, 'E   OSError: no space left', 'E OSError: no space left'],
  ['git commit -m x', 1, 'husky - pre-commit script failed', 'husky - pre-commit script failed'],
  ['./serve', 1, 'Address already in use\r\n    at /home/dev/app/a.js:1', 'Address already in use'],
  [
    'make',
    2,
    "open /home/dev/shop/.env: denied\ncannot load '@acme/ui/a'",
    "open .env: denied\ncannot load '@acme/ui/a'",
  ],
  ['make', undefined, 'Error: no rule', 'Error: no rule'],
  ['make', undefined, '0 errors', undefined],
  ['grep -r Error src', 1, 'Error: in a file', undefined],
  ['npm test | tail', 0, '12 passed, with no error', undefined],
])('`%s` with the exit code %s', (command, exit_code, output, lines) => {
  expect(errorLinesOf({ command, exit_code, output })).toBe(lines);
});
