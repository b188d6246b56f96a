// Many members in one process. Each has the Runtime's own connection, scheduler and sync, and in place of a local hub
// an object that only notes what it is given. The benchmark bundles this file, and talks to it in JSON lines.
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { TeamSync } from '../../../src/client/team/team-sync.ts';
import { nodeLinkUrl, runConnection } from '../../../src/runtime/node-connection.ts';
import { SyncScheduler } from '../../../src/runtime/sync-scheduler.ts';
import { RECONNECT_MS } from '../../../src/runtime/team-link.ts';

const NO_TASKS = { slots: 0, connect() {}, receive() {} };
const NO_CHANGES = { entries: [], has_moves: false, is_restart: false, has_more: false, cursor: 'none' };

const say = (message) => console.log(JSON.stringify(message));
/** For each URI or event, how many members have had it. */
const counts = new Map();
let size = 0;

function count(what) {
  counts.set(what, (counts.get(what) ?? 0) + 1);
  if (counts.get(what) === size) say({ all: what, at: Date.now() });
}

function standInHub(store, cursors) {
  let progress = { cursor: { cursors } };
  const routes = {
    listConnections: () => ({ items: [progress] }),
    saveConnection: (saved) => (progress = saved),
    setTeamCopy: ({ knowledge_bases }) => ({ copies: knowledge_bases.map(({ id }) => id), lost: [] }),
    listSyncChanges: () => NO_CHANGES,
    findSyncEntries: () => ({ entries: [] }),
    applyTeamChanges({ changes }) {
      for (const { state } of changes) count(state.uri);
      return { outcomes: changes.map(() => ({ status: 'applied', hash: '' })) };
    },
  };
  mkdirSync(store, { recursive: true });
  return { target: { kind: 'local', store }, call: async (name, input) => structuredClone(routes[name](input)) };
}

async function follow({ url, key }, number, cursors) {
  const target = { kind: 'remote', url, key: { value: key, source: 'flag' } };
  const sync = new TeamSync({ target, syncsPrivate: false }, standInHub(join(homedir(), `m${number}`), cursors));
  let isInStep = false;
  const scheduler = new SyncScheduler(
    async (changed, pace) => {
      await sync.run(changed, pace);
      if (!isInStep) count('in step');
      isInStep = true;
    },
    (problem) => /Cannot reach/.test(problem) || say({ problem }),
  );
  const link = { url: nodeLinkUrl(url), key, nodeKey: `m${number}`, hub: url, tasks: NO_TASKS };
  for (let pauseMs = RECONNECT_MS.first; ; pauseMs = Math.min(RECONNECT_MS.max, pauseMs * 2)) {
    await runConnection({
      ...link,
      signal: new AbortController().signal,
      onAlive: () => (pauseMs = RECONNECT_MS.first),
      onChanged: (kbs) => scheduler.notice('hub', kbs),
    });
    if (!scheduler.isFailing) scheduler.notice('hub');
    await sleep(pauseMs * (0.75 + Math.random() / 2));
  }
}

createInterface({ input: process.stdin }).once('line', (line) => {
  const { members, cursors } = JSON.parse(line);
  size = members.length;
  for (const [number, member] of members.entries()) void follow(member, number, cursors);
});
