import { describeRealHost } from '../support/real-hosts.ts';

for (const id of ['openclaw', 'dsh']) describeRealHost(id, 600_000);
