import { MemhubError } from '../../protocol/errors.ts';
import type { Connector } from './connector.ts';

/** Loaded on demand: the Runtime needs only their names. */
const CONNECTORS: Record<string, () => Promise<{ connector: Connector }>> = {
  'lark-minutes': () => import('./lark-minutes/index.ts'),
  'local-memory': () => import('./local-memory.ts'),
  sessions: () => import('./sessions/index.ts'),
};

export const CONNECTOR_NAMES = Object.keys(CONNECTORS);

export async function loadConnector(name: string): Promise<Connector> {
  if (Object.hasOwn(CONNECTORS, name)) return (await CONNECTORS[name]!()).connector;
  throw new MemhubError('usage', `No connector is called "${name}".`, `There are: ${CONNECTOR_NAMES.join(', ')}.`);
}
