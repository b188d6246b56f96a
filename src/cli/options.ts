// Options that several commands share.
import type { ArgsDef } from 'citty';

export const GLOBAL_OPTIONS = {
  json: { type: 'boolean', description: 'Print one JSON value' },
  'base-url': { type: 'string', valueHint: 'URL', description: 'Use the hub at this address' },
  'api-key': { type: 'string', alias: 'api-token', valueHint: 'KEY', description: 'Use this key' },
  store: { type: 'string', valueHint: 'DIR', description: 'Use the local hub of this store' },
  yes: { type: 'boolean', alias: 'y', description: 'Skip confirmations' },
  help: { type: 'boolean', alias: 'h', description: 'Show help' },
} satisfies ArgsDef;

export const SCOPE = {
  scope: {
    type: 'enum',
    options: ['global', 'repo', 'branch'] as ('global' | 'repo' | 'branch')[],
    description: 'Where it applies (default: repo, which is this repository or folder; in the home folder, global)',
  },
} satisfies ArgsDef;

export const KB = {
  kb: { type: 'string', valueHint: 'NAME', description: 'A knowledge base, by name or id' },
} satisfies ArgsDef;
export const ALL = { all: { type: 'boolean', description: 'Look in every repository and branch' } } satisfies ArgsDef;

export const TAG_FILTER = {
  tag: { type: 'string', valueHint: 'TAG', description: 'Only memories with this tag; may be repeated' },
} satisfies ArgsDef;

/** What a memory has beside its text. */
export const MEMORY_FIELDS = {
  title: { type: 'string', alias: 't', description: 'A title (default: the first sentence)' },
  tag: { type: 'string', valueHint: 'TAG', description: 'A tag; may be repeated' },
  cue: {
    type: 'string',
    valueHint: 'TEXT',
    description: 'What someone would be doing or asking when it matters; may be repeated',
  },
  file: {
    type: 'string',
    valueHint: 'PATH',
    description: 'Recall it when an agent touches this file, folder or quoted glob; may be repeated',
  },
  pin: { type: 'boolean', description: 'Show it whole at the start of every session in its scope' },
} satisfies ArgsDef;

/** Names one memory. */
export const MEMORY_REF = {
  uri: { type: 'positional', required: true, description: "The memory's URI or id" },
  scope: { ...SCOPE.scope, description: 'Which one, if several scopes have this URI (default: the narrowest)' },
  ...KB,
  ...ALL,
} satisfies ArgsDef;

/** For a command with `takesWords`. */
export const MEMORY_REFS = {
  ...MEMORY_REF,
  uri: { ...MEMORY_REF.uri, description: "The memory's URI or id, or several" },
} satisfies ArgsDef;

export const LISTING = {
  limit: { type: 'string', valueHint: 'N', description: 'At most this many, up to 100 (default: 10)' },
  ...KB,
  ...ALL,
} satisfies ArgsDef;

export const ENTITY_REF = {
  name: { type: 'positional', required: true, description: 'In any letter case' },
  ...LISTING,
} satisfies ArgsDef;

export const PAGING = {
  limit: { type: 'string', valueHint: 'N', description: 'At most this many, up to 1000 (default: 50)' },
  cursor: { type: 'string', description: 'Continue from the end of the previous page' },
} satisfies ArgsDef;

export const AGENT = {
  agent: {
    type: 'string',
    alias: ['host', 'channels'],
    valueHint: 'A,B',
    description: 'Which agents (default: all that are detected)',
  },
} satisfies ArgsDef;

export const DRY_RUN = {
  'dry-run': { type: 'boolean', description: 'Show the changes without making them' },
} satisfies ArgsDef;

export const RUNTIME_OPTIONS = {
  entry: { type: 'string', valueHint: 'FILE', description: 'Run the Runtime from this program file' },
  'node-key': { type: 'string', valueHint: 'KEY', description: "This machine's name at the hub" },
  gateway: {
    type: 'string',
    valueHint: 'URL',
    description: "Where the Runtime connects; it gets your key (default: the hub's address)",
  },
  startup: { type: 'boolean', default: true, description: 'Do not start the Runtime at login' },
  'skip-connectors': { type: 'boolean', description: 'Sync connectors only when asked, not on a schedule' },
} satisfies ArgsDef;

export const TIME_LIMIT = {
  timeout: { type: 'string', valueHint: 'TIME', description: "The task's time limit: 90s, 10m or 2h (default: 30m)" },
} satisfies ArgsDef;

export const ALLOW_RULES = {
  'allow-rules': {
    type: 'boolean',
    default: true,
    description: 'Let Claude Code ask before every memhub tool, even a search',
  },
} satisfies ArgsDef;
