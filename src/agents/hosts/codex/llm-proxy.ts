// Sets memhub's LLM proxy (to users, the "LLM gateway") as Codex's model provider, in config.toml.
import { isDeepStrictEqual } from 'node:util';
import { MemhubError } from '../../../protocol/errors.ts';
import { isTable, type Table, valueAt } from '../../../system/config-files/format.ts';
import { inFile, lineEndingOf, splice } from '../../../system/config-files/splice.ts';
import { TOML } from '../../../system/config-files/toml.ts';
import { directCommand, mcpCommand } from '../../commands.ts';
import { type Edit, LAUNCHER_PATH } from '../../edits/edit.ts';
import { mcpEntry } from '../../edits/mcp-entry.ts';
import type { Machine } from '../../host.ts';

const ID = 'memhub';
const NAME = 'memhub LLM gateway';
const CHOICE = ['model_provider'];
const TABLE = ['model_providers', ID];

/** Codex's default of 5 s may be too short to start a hub. */
const KEY_TIMEOUT_MS = 40_000;
/** Codex runs the key command again before a request once this long has passed, which also restarts an idle hub. */
const KEY_REFRESH_MS = 30_000;

export const LLM_PROXY_AUTH_MODES = ['command', 'env'] as const;

export interface Provider {
  base_url: string;
  auth: (typeof LLM_PROXY_AUTH_MODES)[number];
  /** The store's folder, for a local hub. */
  store?: string;
}

/** Null stands for Codex's default. */
export type PreviousProvider = string | null;

/** Which provider config.toml selects, whether that is memhub's, and whether memhub's is defined there. */
export function providerState(
  machine: Machine,
  file: string,
): { chosen: PreviousProvider; isChosen: boolean; isListed: boolean } {
  const text = machine.read(file);
  const chosen = inFile(file, () => selectedProviderIn(text));
  return { chosen, isChosen: chosen === ID, isListed: isOurs(TOML.get(text, TABLE)) };
}

export function providerEdit(machine: Machine, file: string, provider: Provider): Edit {
  return {
    ...providerRemoval(machine, file),
    apply(text) {
      const listed = TOML.get(text, TABLE);
      if (listed && !isOurs(listed)) {
        const hint = `Rename or remove [${TABLE.join('.')}], and try again.`;
        throw new MemhubError('invalid_file', `${file} already has a model provider called "${ID}".`, hint);
      }
      const edited = selectProvider(Object.entries(fieldsOf(machine, provider)).reduce(setField, text), ID);
      TOML.get(edited);
      return edited;
    },
  };
}

/** Removes memhub's provider and selects `previous`, or by default the one from before memhub's first edit. */
export function providerRemoval(machine: Machine, file: string, previous?: PreviousProvider): Edit {
  return {
    file,
    relatedEdits: [mcpEntry({ file, format: TOML }, ['mcp_servers'], mcpCommand(machine))],
    apply: (text) => text,
    remove(text, original) {
      const listed = TOML.get(text, TABLE);
      if (listed && !isOurs(listed)) return text;
      const rest = TOML.remove(text, TABLE);
      // If the user has since selected another provider, keep it.
      if (selectedProviderIn(rest) !== ID) return rest;
      const wanted = previous === undefined ? selectedProviderIn(original) : previous;
      return wanted === null || wanted === ID ? TOML.remove(rest, CHOICE) : selectProvider(rest, wanted);
    },
  };
}

/** Codex refuses a provider with both `auth` and `env_key`, so the unused fields are undefined, which removes them. */
function fieldsOf(machine: Machine, { base_url, auth, store }: Provider): Table {
  const command = directCommand(machine, 'gateway', 'key', '--for', base_url, ...(store ? ['--store', store] : []));
  const isEnv = auth === 'env';
  return {
    name: NAME,
    base_url,
    wire_api: 'responses',
    auth: isEnv ? undefined : { ...command, timeout_ms: KEY_TIMEOUT_MS, refresh_interval_ms: KEY_REFRESH_MS },
    env_key: isEnv ? 'MEMHUB_API_KEY' : undefined,
    env_key_instructions: isEnv ? 'Open a new terminal. If that does not help, run `memhub doctor`.' : undefined,
  };
}

function setField(text: string, [key, value]: [string, unknown]): string {
  const path = [...TABLE, key];
  if (isDeepStrictEqual(TOML.get(text, path), value)) return text;
  if (value === undefined) return TOML.remove(text, path);
  // An inline table may have been rewritten under its own heading, so remove it first.
  return TOML.set(isTable(value) ? TOML.remove(text, path) : text, path, value);
}

function selectProvider(text: string, id: string): string {
  if (TOML.get(text, CHOICE) !== undefined) return TOML.set(text, CHOICE, id);
  // A top-level key must stand above every table, and an editor's `#:schema` line above that.
  const top = /^(#:.*\r?\n)*/.exec(text)![0].length;
  return splice(text, top, top, `${CHOICE[0]} = ${JSON.stringify(id)}${lineEndingOf(text)}`);
}

function selectedProviderIn(text: string): PreviousProvider {
  const chosen = TOML.get(text, CHOICE);
  return typeof chosen === 'string' ? chosen : null;
}

function isOurs(table: unknown): boolean {
  return (
    valueAt(table, ['name']) === NAME ||
    LAUNCHER_PATH.test(JSON.stringify(valueAt(table, ['auth']) ?? '')) ||
    String(valueAt(table, ['env_key_instructions'])).includes('memhub doctor')
  );
}
