// What agents are told about `memhub run`, if the user has turned on `suggest_run`.
import { BOOT_TAG } from '../protocol/injected.ts';

export const RUN_ADVICE =
  'For tests, builds and installs that print a lot, run `memhub run COMMAND…`: it prints a digest with the failures, ' +
  'and `memhub log` has the rest. Never pipe or redirect it, and never use it for a command that would otherwise be refused.';

export const RUN_RISK =
  "An agent's permission rules see only `memhub run`, not the command inside: its deny rules miss that command, and " +
  "allowing `memhub run *` allows everything. memhub's own rules do look inside.";

export function withRunAdvice(context: string | undefined): string | undefined {
  return context?.replace(`\n</${BOOT_TAG}>`, (end) => `\n\n${RUN_ADVICE}${end}`);
}
