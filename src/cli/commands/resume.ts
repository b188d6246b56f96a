import { pauseCommand } from '../pausing.ts';

export const command = pauseCommand('resume', "End the pause for everywhere, and this repository's own.");
