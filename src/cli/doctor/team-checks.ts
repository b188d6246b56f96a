import { checkKey } from '../../client/login.ts';
import { readTeam } from '../../client/team/team.ts';
import { connectionOf, keyText } from '../connection.ts';
import type { CliWorkspace } from '../session.ts';
import { teamState } from '../team/state.ts';
import { keptText, teamSummary } from '../text/team.ts';
import type { Check } from './check.ts';

/** A hub that is away is only a warning, since memory works without it. */
export async function teamChecks({ hub, teamHub }: CliWorkspace): Promise<Check[]> {
  if (!teamHub) return [];
  const [state, { me, error }] = await Promise.all([teamState(readTeam()!, hub), checkKey(teamHub)]);
  const key = keyText(connectionOf(teamHub.target));
  const login: Omit<Check, 'name'> = me
    ? { status: 'ok', message: `${me.user.name}; key: ${key}` }
    : {
        status: error.code === 'auth_failed' ? 'fail' : 'warn',
        message: `${error.message.replace(/\.?$/, '.')} Key: ${key}.`,
        fix: error.hint,
      };
  const problem = me && state.problem;
  const checks: Check[] = [
    { name: 'team login', ...login },
    {
      name: 'team',
      status: state.problem ? 'warn' : 'ok',
      message: [teamSummary(state), problem?.message].filter(Boolean).join('. '),
      fix: problem?.fix,
    },
  ];
  const fix = 'Share each again with `memhub edit URI --kb NAME`, or forget it.';
  return state.kept.length > 0
    ? [...checks, { name: 'team', status: 'warn', message: keptText(state.kept), fix }]
    : checks;
}
