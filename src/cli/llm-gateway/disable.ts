// Taking the LLM gateway out of Codex, for `uninstall` and `gateway disable`.
import type { Edit } from '../../agents/edits/edit.ts';
import { codexConfigFile } from '../../agents/hosts/codex/config.ts';
import { providerRemoval, providerState } from '../../agents/hosts/codex/llm-proxy.ts';
import { thisMachine } from '../../agents/machine.ts';
import { dropGatewayKeys } from '../../client/gateway-keys.ts';
import { sourcingEdit, unexportKey } from '../../self/path/key-variable.ts';
import { messages } from '../terminal.ts';
import { dropGatewayRecord, readGatewayRecord } from './record.ts';

/** None if the gateway was never enabled. */
export function gatewayRemovals(): Edit[] {
  const { config, previous = {}, profiles = [] } = readGatewayRecord() ?? {};
  const configs = new Set([...Object.keys(previous), ...(config ? [config] : []), ...configWithGateway()]);
  return [
    ...[...configs].map((file) => providerRemoval(thisMachine(), file, previous[file])),
    ...profiles.map(sourcingEdit),
  ];
}

/** To follow the removals. */
export async function forgetGateway(): Promise<void> {
  unexportKey();
  dropGatewayRecord();
  for (const warning of await dropGatewayKeys(process.env)) messages.warn(warning);
}

/** The file may have come from another machine, without the record. */
function configWithGateway(): string[] {
  const file = codexConfigFile(thisMachine());
  try {
    return providerState(thisMachine(), file).isListed ? [file] : [];
  } catch {
    // Codex's other edits report a file that does not parse.
    return [];
  }
}
