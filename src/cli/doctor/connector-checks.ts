import { loadSettings } from '../../client/settings.ts';
import { resolveTarget, type TargetFlags } from '../../client/target.ts';
import { ageOf } from '../../protocol/text.ts';
import { CONNECTOR_NAMES } from '../../runtime/connectors/index.ts';
import { readConnectorState } from '../../runtime/connectors/state.ts';
import { localStatus, whyNotScheduled } from '../../runtime/connectors/status.ts';
import { type Check, failedCheck } from './check.ts';

/** One for each connector that is on. Memory works without them, so the worst is a warning. */
export function connectorChecks(flags: TargetFlags = {}): Promise<Check[]> {
  const names = CONNECTOR_NAMES.filter((name) => readConnectorState(name).enabled);
  return Promise.all(
    names.map((name) => check(name, flags).catch((error): Check => ({ ...failedCheck(name, error), status: 'warn' }))),
  );
}

async function check(name: string, flags: TargetFlags): Promise<Check> {
  const { settings } = await loadSettings(process.env);
  const { error, synced_at, pending, reads } = await localStatus(name, resolveTarget(flags, process.env), settings);
  const problem = error ?? (await whyNotScheduled(settings));
  const detail = `Reads ${reads}.`;
  if (problem) {
    const message = error ? error.message : `It does not sync by itself. ${problem.message}`;
    const hint = problem.hint?.includes('memhub doctor') ? undefined : problem.hint;
    return { name, status: 'warn', message, fix: hint ?? `Run \`memhub connector sync ${name}\`.`, detail };
  }
  const progress = synced_at ? `synced ${ageOf(synced_at)}` : 'not synced yet';
  return { name, status: 'ok', message: pending > 0 ? `${progress}, ${pending} pending` : progress, detail };
}
