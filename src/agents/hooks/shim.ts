// A shim is a plugin for a host that has no hook commands. It runs the hook command itself, with events in the
// format of the dispatch API. Shims and bridge.js are copied into users' folders, comments included.
import { directCommand } from '../commands.ts';
import { type Config, tryReadConfig } from '../edits/config-edits.ts';
import { type Edit, LAUNCHER_PATH, ownFile } from '../edits/edit.ts';
import type { Dialect, Machine } from '../host.ts';
import BRIDGE from '../hosts/bridge.js?raw';
import { type EventTable, lookUp, readEvent, RULE_CHECK } from './payload.ts';

const EVENTS: EventTable = {
  session_start: { type: 'session_start' },
  prompt: { type: 'prompt' },
  pre_exec: RULE_CHECK,
  post_exec: { type: 'post_exec', warns: true },
  file: { type: 'post_exec' },
  stop: { type: 'stop' },
  session_end: { type: 'session_end' },
};

export const shimDialect: Dialect = {
  toEvent(payload) {
    const { type, access } = payload;
    const use = type !== 'file' ? 'shell' : access === 'edit' ? 'edit' : 'read';
    const event = readEvent(lookUp(EVENTS, type), { ...payload, input: payload }, use);
    const max_bytes = typeof payload.max_bytes === 'number' ? payload.max_bytes : undefined;
    return (
      event && {
        ...event,
        max_bytes,
        with_boot: payload.with_boot === 'once' ? 'once' : undefined,
        transient: event.transient ?? payload.transient === true,
      }
    );
  },
  commandOutcome: (payload) => payload,
  lastMessage: ({ output }) => output,
  toOutput: (answer) => answer,
};

/** Whether an earlier install wrote both the shim and the host's configuration, whose MCP servers are at `servers`. */
export function isConnected(machine: Machine, shim: string, config: Config, servers: string[]): boolean {
  const entry = tryReadConfig(machine, config, [...servers, 'memhub']);
  return machine.exists(shim) && LAUNCHER_PATH.test(JSON.stringify(entry ?? {}));
}

/** Writes the shim as one self-contained file, with bridge.js inlined in place of its import. */
export function shimFile(file: string, source: string, machine: Machine, host: string): Edit {
  const { command, args } = directCommand(machine, 'hook', 'handle', host);
  const whole = source.replace(/^import \{[^}]*\} from '[^']*\/bridge\.js';$/m, () =>
    BRIDGE.replace(/^export /gm, '').trim(),
  );
  return ownFile(
    file,
    whole.replace("['{{command}}']", () => JSON.stringify([command, ...args])),
  );
}
