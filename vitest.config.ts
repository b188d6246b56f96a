import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { buildForBrowser } from './dist-scripts/bundle.mjs';
import { localModelConstants } from './dist-scripts/local-model.mjs';
import { runsAt } from './test/support/levels.ts';

/** These take long, or ask little of the database that the others do not. */
const ON_POSTGRES_WHEN_SLOW = [
  'cli/ingest',
  'client/checkout',
  'client/remote-changes',
  'faults/durability',
  'hub/accounts/sharing',
  'hub/accounts/sign-in',
  'hub/automation/audited-rules',
  'hub/automation/event-rules',
  'hub/http/operations',
  'hub/llm-proxy/relay',
  'hub/memory/cues',
  'hub/models/models',
  'hub/recall/note-list',
  'hub/recall/pins',
  'runtime/task-faults',
  'runtime/tasks',
];

/** These run a second time, with each user's hub on PostgreSQL. */
const ON_POSTGRES_TOO = [
  'cli/store',
  'client/git-kb/reading',
  'client/repositories',
  'client/sync',
  'client/team-sync',
  'hub/accounts/team',
  'hub/accounts/team-routes',
  'hub/history/recall',
  'hub/history/store',
  'hub/http/api',
  'hub/http/console-routes',
  'hub/knowledge/commands',
  'hub/memory/moves',
  'hub/learning/lessons',
  'hub/learning/observations',
  'hub/memory/memories',
  'hub/memory/purge',
  'hub/memory/rebuild',
  'hub/memory/tending',
  'hub/recall/corrections',
  'hub/recall/dispatch',
  'hub/recall/meaning',
  'hub/recall/previews',
  'hub/recall/updates',
  ...(runsAt('slow') ? ON_POSTGRES_WHEN_SLOW : []),
].map((name) => `test/${name}.test.ts`);
for (const file of ON_POSTGRES_TOO) if (!existsSync(file)) throw new Error(`vitest.config.ts lists a missing ${file}.`);

const [script, style] = await Promise.all(['console/main.tsx', 'console/style.css'].map(buildForBrowser));
/** What dist-scripts/bundle.mjs defines. The version must be the built file's, or each would replace the other's hub. */
const BUILD_CONSTANTS = {
  BUILD_VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version),
  BUILD_TARGET: JSON.stringify('portable'),
  BUILD_SITE_URL: JSON.stringify(''),
  BUILD_CONSOLE_SCRIPT: JSON.stringify(script.text),
  BUILD_CONSOLE_STYLE: JSON.stringify(style.text),
  ...(await localModelConstants()),
};

const textFiles = {
  name: 'text-files',
  enforce: 'pre',
  load: (id) => (/\.(md|txt)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
};

const project = (name, include, env) => ({
  // A copy, because vitest empties the object that it is given.
  define: { ...BUILD_CONSTANTS },
  plugins: [textFiles],
  test: {
    name,
    include,
    env,
    setupFiles: 'test/support/worker-setup.ts',
    // So that a worker loads memhub once, and not for each file.
    isolate: false,
    // The limits only catch a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

export default defineConfig({
  test: {
    // One more than there are cores, because tests also wait.
    maxWorkers: Math.min(availableParallelism() + 1, 8),
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      project('all', ['test/**/*.test.ts']),
      project('postgres', runsAt('ci') ? ON_POSTGRES_TOO : [], { TEST_DATABASE: 'postgres' }),
    ],
  },
});
