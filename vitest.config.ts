import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig, type ViteUserConfig } from 'vitest/config';
import { buildForBrowser } from './dist-scripts/for-browser.mjs';
import { runsAt } from './test/support/levels.ts';
import { PG_CTL } from './test/support/postgres-cluster.mjs';

/** They run a second time, with each user's hub on PostgreSQL. */
const HUB_SUITES =
  `api console-routes dispatch durability event-rules ingest knowledge llm-gateway memories models observations
  operations repositories sign-in store sync task-faults tasks team team-routes`.split(/\s+/);

export const patient = {
  // The limits only catch a hang.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // So that a worker loads memhub once, and not for each file.
  isolate: false,
  setupFiles: 'test/support/worker-setup.ts',
};

const [script, style] = await Promise.all(['console/main.tsx', 'console/style.css'].map(buildForBrowser));

// A new one for each project: vitest empties the `define` that it is given.
export const reading = (): ViteUserConfig => ({
  define: {
    BUILD_VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version),
    BUILD_TARGET: JSON.stringify('portable'),
    BUILD_SITE_URL: JSON.stringify(''),
    BUILD_CONSOLE: JSON.stringify({ script: script.text, style: style.text }),
  },
  plugins: [
    {
      name: 'text-files',
      enforce: 'pre',
      load: (id) => (/\.(md|txt)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
    },
  ],
});

export default defineConfig({
  test: {
    // Each test keeps several processes busy, but also waits for them.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      { ...reading(), test: { ...patient, name: 'all', include: ['test/**/*.test.ts'] } },
      {
        ...reading(),
        test: {
          ...patient,
          name: 'postgres',
          include: PG_CTL && runsAt('ci') ? HUB_SUITES.map((name) => `test/e2e/${name}.test.ts`) : [],
          env: { TEST_DATABASE: 'postgres' },
        },
      },
    ],
  },
});
