import type { Page, Paging } from '../../../protocol/fields.ts';
import { withoutInjectedText } from '../../../protocol/injected.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Observation } from '../../../protocol/observations.ts';
import { withoutPrivateText } from '../../../protocol/private-text.ts';
import type { HookEvent } from '../../../protocol/hook-events.ts';
import { clipMiddle } from '../../../protocol/text.ts';
import { fingerprint } from '../../../system/hash.ts';
import { now } from '../../../system/time.ts';
import { type Actor, newRow } from '../../accounts/actor.ts';
import { audit } from '../../accounts/audit.ts';
import type { DeferredWrites } from '../../db/deferred-writes.ts';
import { mapPage, newestFirst } from '../../db/paging.ts';
import { withoutSecrets } from '../../text/clean.ts';
import { clearRecords } from '../../memory/purge/clear.ts';
import { errorSignatureOf, normaliseCommand } from '../../../digest/commands.ts';
import { getObservationConfig } from './config.ts';

const KINDS: Partial<Record<HookEvent['type'], Observation['kind']>> = {
  post_exec: 'command',
  stop: 'turn_end',
  session_end: 'session_end',
};
const COMMAND_CHARS = 2000;

export interface CaptureOptions {
  deferred: DeferredWrites;
  onSessionEnd(): void;
}

export async function capture(
  actor: Actor,
  event: HookEvent,
  { deferred, onSessionEnd }: CaptureOptions,
): Promise<void> {
  const kind = KINDS[event.type];
  if (!kind || (kind === 'command' && !event.command?.trim())) return;
  if ((event.capture_mode ?? (await getObservationConfig(actor)).capture_mode) === 'off') return;

  const { agent, exit_code, project, repo = '' } = event;
  // Masked before it is cut, since half of a secret would not be recognised.
  const keep = (text: string, maxChars: number): string =>
    clipMiddle(
      withoutSecrets(withoutInjectedText(clipMiddle(withoutPrivateText(text), LIMITS.eventChars)))
        .replaceAll('\0', ' ')
        .trim(),
      maxChars,
    );
  deferred.add(actor, async (tx) => {
    const command = kind === 'command' ? keep(event.command!, COMMAND_CHARS) : null;
    const output = exit_code === 0 ? '' : keep(event.output ?? '', LIMITS.outputChars);
    const plain = command && exit_code !== undefined && normaliseCommand(command);
    const signature = plain
      ? fingerprint(JSON.stringify([repo, plain, exit_code === 0 || errorSignatureOf(output)]))
      : '';
    const session_id = event.session_id ?? `${agent ?? 'unknown'} ${now().slice(0, 10)}`;
    await tx.db
      .insertInto('observations')
      .values({
        ...newRow(tx),
        kind,
        agent,
        session_id,
        repo,
        project,
        command,
        exit_code,
        output,
        signature,
        consolidated: 0,
      })
      .execute();
    if (kind === 'session_end') onSessionEnd();
  });
}

export async function listObservations({ db, user }: Actor, paging: Paging): Promise<Page<Observation>> {
  const own = db
    .selectFrom('observations')
    .select(['id', 'kind', 'agent', 'session_id', 'repo', 'command', 'exit_code', 'output', 'created_at'])
    .where('owner_id', '=', user.id);
  return mapPage(await newestFirst(own, 'created_at', paging), (row) => ({ ...row, repo: row.repo || null }));
}

export async function clearObservations(tx: Actor): Promise<{ erased: number }> {
  const erased = await clearRecords(tx.db, { owner_id: tx.user.id, table: 'observations' });
  await audit(tx, 'observation.cleared', null, { erased });
  return { erased };
}
