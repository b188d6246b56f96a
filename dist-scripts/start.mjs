// `npm start`: installs the built file for this user, then runs its setup.
import { spawnSync } from 'node:child_process';

function memhub(...args) {
  const { status } = spawnSync(process.execPath, ['dist/memhub.js', ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const flags = process.argv.slice(2);
const nobodyToAsk = !(process.stdin.isTTY && process.stderr.isTTY) && flags.length === 0;

memhub('self', 'install');
// Agents' files are edited only with consent.
memhub('setup', ...(nobodyToAsk ? ['--yes', '--agent', 'none'] : flags));
