import { pauseCommand } from '../pausing.ts';

export const command = pauseCommand(
  'pause',
  'Stop hooks from sending prompts and commands to the hub. The last known rules still apply.',
);
