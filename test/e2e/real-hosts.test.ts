import { describeRealHost } from '../support/real-hosts.ts';

for (const id of ['opencode', 'pi', 'gemini', 'copilot']) describeRealHost(id);
