import { displayPath } from '../../client/paths.ts';
import { installSelf } from '../../self/install.ts';
import { putOnPath } from '../../self/user-path.ts';
import { defineCommand, type Group } from '../command.ts';
import { indented, lines, MARKS } from '../style.ts';

const install = defineCommand({
  purpose:
    'Copy this file to ~/.memhub and put `memhub` on PATH.\n' +
    'MEMHUB_BIN_DIR names the folder for the command (default: ~/.local/bin); MEMHUB_NO_MODIFY_PATH=1 leaves shell profiles alone.',
  args: {},
  examples: ['node memhub.js self install'],
  run: async () => ({ ok: true, ...installSelf(), ...putOnPath() }),
  text: ({ status, version, launcher, link, profiles, notes }) =>
    lines(
      `${MARKS.ok} ${status === 'kept_newer' ? 'The newer ' : ''}memhub ${version} is installed as ${displayPath(link ?? launcher)}`,
      profiles.length > 0 && `  Its folder is added to PATH in ${profiles.map(displayPath).join(' and ')}.`,
      ...notes.map((note) => indented(note)),
    ),
});

export const command: Group = {
  purpose: 'The memhub program itself. `memhub uninstall --purge` removes it.',
  commands: { install },
};
