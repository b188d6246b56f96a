// Cargo, its test harness, and nextest. The compiler's messages are left to `diagnostics`.
import { byRules, HEADLINE, type Filter, noise, PASSED, ROUTINE } from './filter.ts';

export const rust: Filter = {
  command: /\bcargo\b/,
  content: /^running \d+ tests?$|^ +(?:Compiling|Checking) \S+ v\d/,
  classify: byRules([
    [/^test \S.* \.\.\. ok$|^ +PASS \[ *[\d.]+s\] |^\.+ \d+\/\d+$/, PASSED],
    [/^ +(?:Compiling|Checking|Downloading|Downloaded|Fresh|Documenting) \S+ v\d/, noise('crates')],
    [/^---- .+ ----$|^test \S.* \.\.\. FAILED$/, HEADLINE],
    [/^test \S.* \.\.\. ignored/, ROUTINE],
  ]),
};
