// Runs before each test file. memhub's code runs in this process, so it gets a scratch home and folder, and an allow-listed environment.
import { inject } from 'vitest';
import { giveCommandsTheirOwnProcess } from './in-process.ts';

const FOR_TESTS = /^(PATH|LANG|TMPDIR|NODE_ENV|NO_COLOR|FORCE_COLOR|PROPERTY_RUNS|TEST_\w+|VITEST\w*)$/i;
const FOR_NPM = /^(https?_proxy|no_proxy|node_extra_ca_certs)$/i;
const FOR_WINDOWS = /^(SystemRoot|ComSpec|PATHEXT|TEMP)$/i;

// A worker runs many files.
if (process.env.HOME !== inject('scratchHome')) {
  for (const name of Object.keys(process.env))
    if (![FOR_TESTS, FOR_NPM, FOR_WINDOWS].some((allowed) => allowed.test(name))) delete process.env[name];
  process.env.HOME = process.env.USERPROFILE = inject('scratchHome');
  process.chdir(inject('scratchHome'));
  giveCommandsTheirOwnProcess();
}
