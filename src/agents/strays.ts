// Files that memhub edited under other settings, such as another profile's folder, and that no host names now.
import { existsSync } from 'node:fs';
import { carryOut, planRestoration } from './planner.ts';
import { readLedger } from './receipts.ts';

/** To follow an uninstall from every host. Returns the files that have changed since, and so cannot be restored. */
export function restoreStrays(): string[] {
  return Object.entries(readLedger().files).flatMap(([file, receipt]) => {
    if (receipt.inProject || !existsSync(file)) return [];
    const change = planRestoration(file, receipt);
    if (change) carryOut(change);
    return change ? [] : [file];
  });
}
