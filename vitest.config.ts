import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { BUILD_VERSION: JSON.stringify('0.0.0') },
  plugins: [
    {
      name: 'text-files',
      enforce: 'pre',
      load: (id) => (/\.(md|txt)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
    },
  ],
  test: {
    // Each test keeps several processes busy, but also waits for them.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    include: ['test/**/*.test.ts'],
    // Tests start real processes; the limit only catches a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
