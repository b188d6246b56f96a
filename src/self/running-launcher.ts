// cmd.exe opens a script again after each command, and reports a failure if the script has gone by then.
import { spawn } from 'node:child_process';
import { parse } from 'node:path';
import { homePath } from '../client/paths.ts';
import { installationFile } from '../client/program.ts';

const CMD_FINISHES_WITHIN_MS = 1000;

/** launcher.cmd sets this variable. */
export function isRunByCmd(): boolean {
  return process.env.memhub_program !== undefined;
}

/** Leaves the launcher alone if memhub has been installed again in the meantime. */
export function removeLauncherAfterExit(): void {
  const script = `
    const fs = process.getBuiltinModule('node:fs');
    const [receipt, launcher, ...folders] = ${JSON.stringify([installationFile(), homePath('launcher'), homePath('bin'), homePath('home')])};
    process.stdin.resume().on('close', () => setTimeout(() => {
      if (fs.existsSync(receipt)) return;
      fs.rmSync(launcher);
      for (const folder of folders) if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    }, ${CMD_FINISHES_WITHIN_MS}));`;
  const child = spawn(process.execPath, [...(process.versions.deno ? ['eval', '--no-config'] : ['-e']), script], {
    cwd: parse(process.execPath).root,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  child.on('error', () => {}).unref();
}
