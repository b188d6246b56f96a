import { VERSION } from '../../protocol/version.ts';
import { counted } from '../../protocol/text.ts';
import { namedHosts } from '../agent-choice.ts';
import { defineCommand } from '../command.ts';
import { runChecks, NOT_FOUND } from '../doctor/run-checks.ts';
import { AGENT } from '../options.ts';
import { columns, dim, lines, MARKS } from '../style.ts';

export const command = defineCommand({
  purpose:
    'Check the program, the login, the hub, the store, the Runtime and each agent, and say how to fix what is wrong.',
  args: { ...AGENT, verbose: { type: 'boolean', description: 'Also show paths, versions and ids' } },
  examples: ['memhub doctor', 'memhub doctor --verbose --agent codex'],
  async run({ args, list, caller }) {
    const { checks, connection } = await runChecks(caller, namedHosts(list('agent')));
    const shown = checks.map((check) => (args.verbose ? check : { ...check, detail: undefined }));
    return { ok: checks.every((check) => check.status !== 'fail'), version: VERSION, ...connection, checks: shown };
  },
  text({ checks }) {
    const absent = checks.filter(({ message }) => message === NOT_FOUND);
    const rows = checks
      .filter((check) => !absent.includes(check))
      .flatMap(({ status, name, message, detail, fix }) => [
        [`${MARKS[status]} ${name}`, message],
        ...(detail ? [['', dim(detail)]] : []),
        ...(fix ? [['', `→ ${fix}`]] : []),
      ]);
    const [failures, warnings] = (['fail', 'warn'] as const).map(
      (kind) => checks.filter(({ status }) => status === kind).length,
    ) as [number, number];
    return lines(
      columns(rows),
      absent.length > 0 && `${MARKS.skip} ${absent.map(({ name }) => name).join(', ')}: ${NOT_FOUND}`,
      '',
      failures + warnings === 0 ? 'All is well.' : `${counted(failures, 'problem')}, ${counted(warnings, 'warning')}.`,
    );
  },
});
