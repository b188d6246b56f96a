import type { ChangelogEntry } from '../../protocol/changelog.ts';
import type { SelfInstall } from '../../self/install.ts';
import { bold, indented, lines, MARKS } from '../style.ts';

export function programText({ status, version, previous, channel, pinned }: SelfInstall): string {
  const source = channel === 'npm' ? ' from npm' : '';
  const replaced = previous ? `, in place of ${previous}` : '';
  const summary = {
    installed: `memhub ${version} is installed${source}.`,
    updated: `memhub ${version} is installed${source}${replaced}.`,
    downgraded: `memhub ${version} is installed${source}${replaced}.`,
    unchanged: `memhub ${version} is already installed.`,
    kept_newer: `The newer memhub ${version} is installed, and stays. Pin this version to replace it.`,
    kept_pinned: `memhub ${version} is installed, and stays.`,
  }[status];
  return lines(`${MARKS.ok} ${summary}`, pinned && '  It is pinned, so it stays until you run `memhub update`.');
}

export function changelogText(changes: ChangelogEntry[] = []): string | undefined {
  const sections = changes.map(({ version, text }) => {
    const body = text.replace(/^#+ +(.*)\n*/gm, (_, heading: string) => `${bold(heading)}\n`);
    return `\n${bold(`What changed in ${version}`)}\n${indented(body)}`;
  });
  return sections.join('\n') || undefined;
}
