import { pauseCommand } from '../pausing.ts';

export const command = pauseCommand('resume', "End the global pause, and this repository's.");
