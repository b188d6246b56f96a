// A Run entry holds no variables and at most 260 characters, so it runs `runtime resume`, which reads the saved
// options.
import { win32 } from 'node:path';
import { homePath } from '../../client/paths.ts';
import { runSystemProgram } from '../../system/windows.ts';
import { type Service, serviceName } from './service.ts';

const KEY = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run';

export const windowsLogon: Service = {
  kind: 'a logon entry',
  place: () => KEY,
  isRegistered() {
    try {
      runSystemProgram('reg', 'query', KEY, '/v', serviceName());
      return true;
    } catch {
      return false;
    }
  },
  register() {
    const command = `"${win32.normalize(homePath('launcher'))}" runtime resume`;
    runSystemProgram('reg', 'add', KEY, '/v', serviceName(), '/t', 'REG_SZ', '/d', command, '/f');
  },
  remove: () => runSystemProgram('reg', 'delete', KEY, '/v', serviceName(), '/f'),
};
