// A user in a repository, in a network namespace that has only loopback and the scripted model.
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { cutOffNetwork } from './namespace.ts';
import { startModel } from './scripted-model.ts';
import { newUser } from './user.ts';

export const MODEL_URL = 'http://127.0.0.1:8787';

/** Carries the namespace's model requests out through a Unix socket. */
const BRIDGE = `
  const net = require('node:net');
  net.createServer((inside) => {
    const outside = net.connect(process.argv[1]);
    inside.on('error', () => outside.destroy()).pipe(outside.on('error', () => inside.destroy())).pipe(inside);
  }).listen(8787, '127.0.0.1', ready);`;

export async function userWithModel(options) {
  // Codex's sandbox has a /dev of its own, without the /dev/shm that other users live in.
  const user = newUser({ parent: '/tmp', ...options });
  const socket = join(user.dir, 'model.sock');
  const model = await startModel(socket);
  onTestFinished(model.close);
  await cutOffNetwork(user, BRIDGE, socket);
  await user.repo('.', 'git@example.com:acme/shop.git');

  /** Runs one turn of an agent. `requests` has all the text in each request to the model. */
  async function turn(argv, steps) {
    model.steps = [...steps];
    model.requests = [];
    const result = await user.exec(argv);
    expect(result.code, result.stdout + result.stderr).toBe(0);
    expect(model.steps, result.stdout + result.stderr).toEqual([]);
    const requests = model.requests.map(textIn);
    return { ...result, requests, first: requests[0], last: requests.at(-1) };
  }
  return { user, turn, model };
}

function textIn(value) {
  return typeof value === 'object' && value !== null ? Object.values(value).map(textIn).join('\n') : String(value);
}
