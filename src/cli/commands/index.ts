import type { Command, Group, Wrapper } from '../command.ts';

export interface Entry {
  summary: string;
  /** Lazy, so that one command does not pay for loading the others. */
  load(): Promise<Command | Wrapper | Group>;
}

function entry(summary: string, load: () => Promise<{ command: Command | Wrapper | Group }>): Entry {
  return { summary, load: async () => (await load()).command };
}

/** By their heading in the help. */
export const COMMANDS: Record<string, Record<string, Entry>> = {
  Memory: {
    memorize: entry('Save a memory', () => import('./memorize.ts')),
    search: entry('Search memories', () => import('./search.ts')),
    get: entry('Read a memory, or its history', () => import('./get.ts')),
    list: entry('List memories', () => import('./list.ts')),
    edit: entry('Change, pin or move a memory', () => import('./edit.ts')),
    forget: entry('Forget memories, or erase them for good', () => import('./forget.ts')),
    restore: entry('Bring back a memory or an earlier version', () => import('./restore.ts')),
    history: entry("Search your agents' past sessions", () => import('./history.ts')),
    handoff: entry('Tell the next session where the work stands', () => import('./handoff.ts')),
    learn: entry('Draw lessons from past sessions', () => import('./learn.ts')),
    proposal: entry("Accept or reject lessons and agents' changes", () => import('./proposal.ts')),
    recall: entry('Show which memories a prompt recalls, and why', () => import('./recall.ts')),
    import: entry('Read memories from JSON Lines', () => import('./import.ts')),
    export: entry('Write all memories as JSON Lines', () => import('./export.ts')),
    repo: entry("Show or link this repository's identity", () => import('./repo.ts')),
  },
  Knowledge: {
    ingest: entry('Store documents, from text, a file or a folder', () => import('./ingest.ts')),
    archive: entry('Store a result as a document', () => import('./archive.ts')),
    query: entry('Answer a question, with sources', () => import('./query.ts')),
    synthesize: entry('Summarise what is known about a topic', () => import('./synthesize.ts')),
    entity: entry('Show the memories that mention an entity', () => import('./entity.ts')),
    relations: entry("List an entity's relations", () => import('./relations.ts')),
    topics: entry('List subjects that have several memories', () => import('./topics.ts')),
    gaps: entry('List the questions that memory could not answer', () => import('./gaps.ts')),
    daily: entry("Show the day's digest", () => import('./daily.ts')),
    stats: entry('Show totals', () => import('./stats.ts')),
  },
  Upkeep: {
    feedback: entry('Move a memory up or down the ranking', () => import('./feedback.ts')),
    review: entry('Review memories with spaced repetition', () => import('./review.ts')),
    observation: entry('Learn from the commands that agents run', () => import('./observation.ts')),
    backfill: entry('Finish pending embeddings and entity extraction', () => import('./backfill.ts')),
    store: entry('Back up, migrate, clean up or repair a store', () => import('./store.ts')),
  },
  Agents: {
    setup: entry('Set up memhub and connect your agents', () => import('./setup.ts')),
    install: entry('Connect agents', () => import('./install.ts')),
    uninstall: entry('Disconnect agents, or remove memhub', () => import('./uninstall.ts')),
    status: entry('Show which agents are connected', () => import('./status.ts')),
    doctor: entry('Check everything, and say how to fix it', () => import('./doctor.ts')),
    rule: entry('Deny shell commands, or run a webhook or task on an event', () => import('./rule.ts')),
    pause: entry('Stop sending prompts and commands to the hub', () => import('./pause.ts')),
    resume: entry('Undo a pause', () => import('./resume.ts')),
    hook: entry('Install, check or test only the hooks', () => import('./hook.ts')),
    mcp: entry('Serve the MCP tools on standard input and output', () => import('./mcp.ts')),
  },
  'Long output': {
    run: entry('Run a command, and print a digest of its output', () => import('./run.ts')),
    log: entry("Read a run's full output", () => import('./log.ts')),
  },
  'In the background': {
    task: entry('Run an agent headless, on any of your machines', () => import('./task.ts')),
    adapter: entry('Add other agents for tasks', () => import('./adapter.ts')),
    connector: entry("Learn from meeting minutes and agents' own memory files", () => import('./connector.ts')),
    gateway: entry('Show the LLM gateway and its usage', () => import('./gateway.ts')),
  },
  Team: {
    console: entry('Open the web console, signed in', () => import('./console.ts')),
    kb: entry('Create and share knowledge bases', () => import('./kb.ts')),
    user: entry("Add, list or remove a hub's users", () => import('./user.ts')),
    sync: entry('Sync the local store with the linked hub, both ways', () => import('./sync.ts')),
  },
  'Hub and machine': {
    hub: entry('Start, stop or inspect the local hub', () => import('./hub.ts')),
    serve: entry('Run a hub in the foreground', () => import('./serve.ts')),
    model: entry('Install, check or remove the local embedding model', () => import('./model.ts')),
    runtime: entry('Start, stop or inspect the background Runtime', () => import('./runtime.ts')),
    login: entry('Sign in to a remote hub', () => import('./login.ts')),
    auth: entry('Show the key in use, or log out', () => import('./auth.ts')),
    key: entry('Create, list or revoke API keys', () => import('./key.ts')),
    drain: entry('Send the writes that were queued while the hub was down', () => import('./drain.ts')),
    request: entry('Call any route of the HTTP API', () => import('./request.ts')),
    config: entry('Read or change settings', () => import('./config.ts')),
    update: entry('Update memhub, and what it added to agents', () => import('./update.ts')),
    self: entry('Install, roll back or remove the program', () => import('./self.ts')),
  },
};

/** What `memhub --help` shows, by heading. `memhub help all` shows all of `COMMANDS`. */
export const EVERYDAY_COMMANDS: Record<string, string[]> = {
  'Set up': ['setup', 'login', 'doctor', 'update'],
  Memory: ['memorize', 'search', 'history', 'get', 'list', 'forget', 'ingest', 'query', 'console'],
  Agents: ['recall', 'proposal', 'handoff', 'rule', 'run'],
};

export const COMMANDS_BY_NAME: Record<string, Entry> = Object.assign({}, ...Object.values(COMMANDS));

export const ALIASES: Record<string, string[]> = {
  init: ['install'],
  proposals: ['proposal'],
  me: ['auth', 'status'],
  logout: ['auth', 'logout'],
};
