// Which of the user's variables the Runtime is started with.
import { HOSTS } from '../agents/hosts/index.ts';
import type { Env } from '../client/paths.ts';
import { NETWORK_VARIABLES, pickVariables } from '../client/program.ts';
import { DATABASE_VARIABLE, SECRET_SETTINGS, settingVariables, variableOf } from '../client/settings.ts';
import { TARGET_VARIABLES, withoutProxyKey } from '../client/target.ts';

/** Where other programs keep their files. They hold no secret. */
const FOLDER_VARIABLES = [
  ...HOSTS.flatMap((host) => host.folderVariable ?? []),
  ...HOSTS.flatMap((host) => host.transcripts?.variables ?? []),
  'LARKSUITE_CLI_CONFIG_DIR',
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'APPDATA',
];

/** Needed to find a task's agent or a connector's program, and for those to find their own files. */
export const SHELL_VARIABLES = [...FOLDER_VARIABLES, 'PATH', 'PATHEXT', 'ComSpec', 'SHELL', 'USER', 'LOGNAME', 'LANG'];

const SECRET_VARIABLES = ['MEMHUB_API_KEY', ...SECRET_SETTINGS.map(variableOf)];

export function runtimeVariables(env: Env): Env {
  const names = [...TARGET_VARIABLES, DATABASE_VARIABLE, ...NETWORK_VARIABLES, ...SHELL_VARIABLES];
  return { ...pickVariables(withoutProxyKey(env), names), ...settingVariables(env) };
}

/**
 * Separates the variables that may be saved to a file from the names of secret ones: keys, and URLs with credentials.
 */
export function splitSecrets(variables: Env): { plain: Env; secret: string[] } {
  const isSecret = (name: string): boolean =>
    SECRET_VARIABLES.includes(name) || (/_(proxy|url)$/i.test(name) && /[@?]/.test(variables[name] ?? ''));
  const names = Object.keys(variables);
  const plain = names.filter((name) => !isSecret(name));
  return { plain: pickVariables(variables, plain), secret: names.filter(isSecret) };
}
