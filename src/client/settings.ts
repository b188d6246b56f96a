import { loadConfig } from 'c12';
import { dirname, join, resolve } from 'pathe';
import * as z from 'zod';
import { MemhubError } from '../protocol/errors.ts';
import { CaptureMode, Name } from '../protocol/fields.ts';
import { readJsonFile } from './json-file.ts';
import { type Env, expandHome, homePath, resolveUserPath } from './paths.ts';

const Switch = z.union([z.boolean(), z.stringbool()], 'expected true or false');
const numberFrom = (min: number, max: number): z.ZodCoercedNumber =>
  z.coerce
    .number({ error: ({ code }) => (code === 'invalid_type' ? 'expected a number' : undefined) })
    .min(min)
    .max(max);

const addressLike = (example: string): z.ZodURL =>
  z.url({ protocol: /^https?$/, error: `expected an address such as ${example}` });
const anyCase = <Choices extends z.ZodEnum>(choices: Choices): z.ZodPipe<z.ZodString, Choices> =>
  z
    .string()
    .toLowerCase()
    .pipe(choices as never);
const Key = z
  .string()
  .trim()
  .regex(/^[!-~]+$/, 'expected a key with no spaces, in ASCII');

export const Settings = z.object({
  enabled: Switch.default(true).describe('Whether hooks send prompts and commands to the hub'),
  project: Name.optional().describe("The project's name in new URIs; by default the repository's"),
  agent_id: Name.optional().describe('Names the agent in events and saves that name none'),
  suggest_run: Switch.default(false).describe(
    'Advise agents to use `memhub run`, which hides a command from their own permission rules',
  ),
  capture_mode: anyCase(CaptureMode)
    .default('off')
    .describe('off, or raw-with-retention to have hooks record commands and session ends'),
  log_prompts: anyCase(z.enum(['local', 'always', 'never']))
    .default('local')
    .describe("Whether the recall log keeps the text of prompts: local (only on this machine's hub), always or never"),
  recall_threshold: numberFrom(0.01, 1)
    .optional()
    .describe('The probability that a memory needs to be recalled: lower reaches more, higher is quieter'),
  show_recalls: Switch.default(true).describe('Tell you in one line what was recalled, in agents that can show it'),
  hook_timeout_ms: numberFrom(500, 9000).int().default(2000).describe('A hook gives up after this many milliseconds'),
  request_timeout_ms: numberFrom(100, 600_000)
    .default(10_000)
    .describe('Any other request gives up after this many milliseconds'),
  hub_idle_minutes: numberFrom(0.01, 10_000).default(30).describe('The local hub exits when unused for this long'),
  prompt_retention_days: numberFrom(0, 36_500).default(30).describe('How long the recall log keeps prompts'),
  audit_retention_days: numberFrom(0, 36_500).default(90).describe('How long the audit trail is kept'),
  observation_retention_days: numberFrom(0, 36_500).default(14).describe('How long captured events are kept'),
  public_url: addressLike('https://memhub.example.com')
    .optional()
    .describe("The hub's address behind a proxy, which its installers point to"),
  sqlite_driver: anyCase(z.enum(['auto', 'node', 'wasm']))
    .default('auto')
    .describe('auto, node or wasm'),
  local_model: anyCase(z.enum(['on', 'off']))
    .default('on')
    .describe('on, or off to neither download nor use the local embedding model'),
  models_dir: z
    .string('expected a folder')
    .min(1, 'expected a folder')
    .transform(resolveUserPath)
    .default(() => homePath('models'))
    .describe("The local model's folder, which several users may share"),
  model_url: addressLike('http://127.0.0.1:11434/v1').optional().describe('An OpenAI-compatible API'),
  model_key: Key.optional().describe('Its key, if it needs one'),
  chat_model: Name.optional().describe('Writes answers, reranks, and finds entities'),
  embedding_model: Name.optional().describe(
    'Matches by meaning in `search --hybrid` and `query`, beside the local model',
  ),
  embedding_url: addressLike('http://127.0.0.1:11434/v1')
    .optional()
    .describe('The API for embeddings, if it is not at model_url'),
  embedding_key: Key.optional().describe('The key for embedding_url'),
  model_extraction: anyCase(z.enum(['notes', 'all', 'off']))
    .default('notes')
    .describe('What chat_model reads for entities: notes, all (documents too) or off'),
  model_timeout_ms: numberFrom(100, 240_000)
    .int()
    .default(30_000)
    .describe('The time limit of one model call, with its retries'),
  upstream_url: addressLike('https://api.openai.com/v1')
    .optional()
    .describe('The API that the LLM gateway forwards calls to'),
  upstream_key: Key.optional().describe('Its key, if it needs one'),
  anthropic_upstream_url: addressLike('https://api.anthropic.com/v1')
    .optional()
    .describe('For /v1/messages, if that is not at upstream_url'),
  anthropic_upstream_key: Key.optional().describe('The key for anthropic_upstream_url'),
  task_slots: numberFrom(1, 64).int().default(3).describe('How many tasks this machine runs at once'),
  task_variables: z.string().optional().describe("More variables to give a task's agent: comma-separated names"),
  connector_minutes: numberFrom(0.01, 10_000).default(30).describe('How often the Runtime syncs each connector'),
  lark_history_days: numberFrom(1, 3650).int().default(90).describe('How far back the first lark-minutes sync goes'),
});
export type Settings = z.infer<typeof Settings>;
export type SettingName = keyof Settings;
export const SETTING_NAMES = Object.keys(Settings.shape) as SettingName[];

/**
 * The only settings that a repository may set. Its file is untrusted, so it never sets an address, key, store or
 * command.
 */
export const REPO_SETTINGS: SettingName[] = ['enabled', 'project'];

export function isHubSetting(name: SettingName): boolean {
  return /^(hub_|sqlite_|public_)|retention|model|embedding|upstream/.test(name);
}

export const SECRET_SETTINGS: SettingName[] = ['model_key', 'embedding_key', 'upstream_key', 'anthropic_upstream_key'];

/** Not a setting: in the settings file it would send every store of this user to one database. */
export const DATABASE_VARIABLE = 'MEMHUB_DATABASE_URL';

export interface LoadedSettings {
  settings: Settings;
  /** Where each setting that is not a default came from. */
  sources: Partial<Record<SettingName, string>>;
  warnings: string[];
}

export function keepsPrompts({ log_prompts }: Settings, hub: { kind: 'local' | 'remote' }): boolean {
  return log_prompts === 'always' || log_prompts === hub.kind;
}

export function variableOf(name: SettingName): string {
  return `MEMHUB_${name.toUpperCase()}`;
}

/** The settings among `env`, for a background process. That runs in another folder, so a path is made absolute. */
export function settingVariables(env: Env): Env {
  const given = SETTING_NAMES.map(variableOf).filter((name) => env[name]);
  const valueOf = (name: string): string =>
    name === variableOf('models_dir') ? resolveUserPath(env[name]!) : env[name]!;
  return Object.fromEntries(given.map((name) => [name, valueOf(name)]));
}

export function repoSettingsFile(root: string): string {
  return join(root, 'memhub.config.jsonc');
}

export function parseSetting(name: SettingName, value: unknown, source: string): unknown {
  const parsed = Settings.shape[name].safeParse(value);
  if (parsed.success) return parsed.data;
  throw new MemhubError(
    'invalid_input',
    `${name} in ${source}: ${parsed.error.issues[0]?.message}`,
    `${name}: ${Settings.shape[name].description}.`,
  );
}

export function loadSettings(env: Env, repoRoot?: string, cwd = repoRoot): Promise<LoadedSettings> {
  return readSettings(homePath('settings'), env, repoRoot, cwd);
}

/** For a hub, which reads the same file again for each use, so that a change needs no restart. */
export function liveSettings(env: Env): () => Promise<Settings> {
  const [file, variables] = [homePath('settings'), { ...env }];
  return async () => (await readSettings(file, variables)).settings;
}

async function readSettings(userFile: string, env: Env, repoRoot?: string, cwd?: string): Promise<LoadedSettings> {
  const sources: LoadedSettings['sources'] = {};
  const warnings: string[] = [];
  function layer(
    entries: [string, unknown][],
    allowed: SettingName[],
    sourceOf: (name: SettingName) => string,
  ): Partial<Settings> {
    const values: Record<string, unknown> = {};
    for (const [name, value] of entries as [SettingName, unknown][]) {
      if (value === undefined || value === null || value === '') continue;
      if (allowed.includes(name)) values[name] = parseSetting(name, value, (sources[name] = sourceOf(name)));
      else warnings.push(`"${name}" in ${sourceOf(name)} is ignored: that file can set only ${allowed.join(', ')}.`);
    }
    return values;
  }
  const fileLayer = (file: string, allowed: SettingName[]): Partial<Settings> =>
    layer(Object.entries(withFolderBeside(file, readJsonFile(file))), allowed, () => file);

  const user = fileLayer(userFile, SETTING_NAMES);
  const repository = repoRoot ? fileLayer(repoSettingsFile(repoRoot), REPO_SETTINGS) : {};
  const overrides = layer(
    SETTING_NAMES.map((name) => [name, env[variableOf(name)]]),
    SETTING_NAMES,
    variableOf,
  );
  // c12 only merges: left to find files itself, it would run a repository's `memhub.config.js`.
  const { config } = await loadConfig<Partial<Settings>>({
    cwd: dirname(userFile),
    overrides,
    resolve: () => ({ config: repository, configFile: 'memhub.config.jsonc' }),
    defaultConfig: user,
    rcFile: false,
    extend: false,
  });
  const settings = Settings.parse(config);

  // `false` wins at any level, so that a cloned file cannot switch memhub back on.
  const offIn = settings.enabled && (user.enabled === false ? userFile : settingsFilesAbove(cwd).find(switchesOff));
  if (!offIn) return { settings, sources, warnings };
  return { settings: { ...settings, enabled: false }, sources: { ...sources, enabled: offIn }, warnings };
}

/** A relative path in a file starts at that file's folder, wherever the command runs. */
function withFolderBeside(file: string, values: Record<string, unknown>): Record<string, unknown> {
  const { models_dir } = values;
  if (typeof models_dir !== 'string' || models_dir === '') return values;
  return { ...values, models_dir: resolve(dirname(file), expandHome(models_dir)) };
}

/** In the folder and in each one above it, with or without git. */
function settingsFilesAbove(folder: string | undefined): string[] {
  if (!folder) return [];
  const parent = dirname(resolve(folder));
  return [repoSettingsFile(folder), ...(parent === resolve(folder) ? [] : settingsFilesAbove(parent))];
}

function switchesOff(file: string): boolean {
  const { enabled } = readJsonFile(file);
  return (
    enabled !== undefined && enabled !== null && enabled !== '' && parseSetting('enabled', enabled, file) === false
  );
}
