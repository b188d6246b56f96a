// The commands that failed in one turn, each with what then worked.
import { isVariantOf, normaliseCommand } from '../../digest/commands.ts';
import { errorLinesOf, type Ran } from '../../digest/error-lines.ts';
import type { Entry } from '../../protocol/history.ts';
import { keptText } from './kept-text.ts';

export class Fixes {
  private readonly open = new Map<string, string>();
  edited(_path: string): void {}
  said(_text: string): void {}
  ran(ran: Ran & { command: string }): Entry[] {
    const command = normaliseCommand(ran.command);
    if (!command) return [];
    const error = errorLinesOf(ran);
    if (error) this.open.set(command, error);
    if (error || ran.exit_code) return [];
    return [...this.open].flatMap(([failed, lines]) =>
      (failed === command || isVariantOf(failed, command)) && this.open.delete(failed)
        ? {
            kind: 'fixed',
            command: keptText(failed, 300),
            error: keptText(lines, 600),
            remedy: keptText(`\`${command}\` then worked.`, 700),
          }
        : [],
    );
  }
}
