// Finding and stopping a hub.
import * as z from 'zod';
import { Nothing, Ok } from './fields.ts';
import { forAnyone, forUsers } from './route.ts';

const Health = Ok.extend({
  name: z.literal('memhub'),
  version: z.string(),
  capabilities: z.array(z.string()),
  store_id: z.string().optional().describe('Tells this store from another at the same address'),
});

export const PROCESS_ROUTES = {
  health: forAnyone('GET /health', 'Version and capabilities', Nothing, Health),
  stopHub: forUsers('POST /hub/stop', "Stop a local hub (its owner's key only)", Nothing, Ok),
};
