// What was done to send Codex through the LLM gateway, so that it can be checked and undone.
import { rmSync } from 'node:fs';
import type { PreviousProvider, Provider } from '../../agents/hosts/codex/llm-proxy.ts';
import { stateFile } from '../../client/paths.ts';
import { readState, writeState } from '../../system/files.ts';

const recordFile = (): string => stateFile('llm-gateway');

export interface GatewayRecord {
  provider: Provider;
  /** The config.toml that was edited last. */
  config: string;
  /** For each config.toml, since CODEX_HOME may change. A file's backup would miss a provider that was chosen after it. */
  previous: Record<string, PreviousProvider>;
  /** The shell profiles that may read the key. */
  profiles: string[];
}

export function readGatewayRecord(): GatewayRecord | undefined {
  return readState(recordFile());
}

export function writeGatewayRecord(record: GatewayRecord): void {
  writeState(recordFile(), record);
}

export function dropGatewayRecord(): void {
  rmSync(recordFile(), { force: true });
}
