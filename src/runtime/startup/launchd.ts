// launchd reads ~/Library/LaunchAgents at each login, so writing the file is enough.
import { SIGNATURE } from '../../agents/edits/edit.ts';
import { resolveUserPath } from '../../client/paths.ts';
import { readBytes } from '../../system/files.ts';
import { type LoginCommand, removeServiceFile, type Service, serviceName, writeServiceFile } from './service.ts';

const label = (): string => `local.${serviceName()}.runtime`;
const plistFile = (): string => resolveUserPath(`~/Library/LaunchAgents/${label()}.plist`);

export const launchd: Service = {
  kind: 'a LaunchAgent',
  place: plistFile,
  isRegistered: () => readBytes(plistFile())?.includes(SIGNATURE) ?? false,
  register: (command) => writeServiceFile(plistFile(), plistFor(command)),
  remove: () => removeServiceFile(plistFile()),
};

function plistFor({ argv, env }: LoginCommand): string {
  const variables = Object.entries(env).map(([name, value = '']) => `<key>${name}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${SIGNATURE}. -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(label())}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(string).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}

function string(text: string): string {
  return `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;
}
