import { ingestCommand } from '../ingesting.ts';

export const command = ingestCommand(
  'ingest',
  'Store Markdown, text, code or HTML as documents, which are searched by passage. Run it again to pick up changes.',
  [
    'memhub ingest --file docs/runbook.md',
    "memhub ingest --dir docs --recursive --include '*.md' --prune",
    'curl -s example.com/guide | memhub ingest --format html',
  ],
);
