// "Wrong" and "Should have come up", and taking them back.
import type { VNode } from 'preact';
import type { Correction } from '../../src/protocol/recall.ts';
import type { RouteInput } from '../../src/protocol/routes.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import type { Listing } from '../loading.ts';
import { MemoryLink } from '../memories/parts.tsx';
import { Button } from '../ui/controls.tsx';
import { Badge, List, Section, Time } from '../ui/layout.tsx';
import { toast } from '../ui/messages.tsx';
import { PHASES } from './verdicts.ts';

/** What the buttons of one prompt share. */
export interface Correctable {
  subject: Omit<RouteInput<'correctRecall'>, 'ref' | 'signal'>;
  corrections: Correction[];
  onChange(): void;
}

export function TargetLink({
  memory_id,
  session_id,
  title,
}: Pick<Correction, 'memory_id' | 'session_id' | 'title'>): VNode {
  if (!session_id) return <MemoryLink id={memory_id} title={title} />;
  const href = hrefOf(`history/${encodeURIComponent(session_id)}`);
  return <a href={href}>{t('Past session: {title}', { title })}</a>;
}

function Mark({ of, onChange }: { of: Correction; onChange(): void }): VNode {
  const isWrong = of.signal === 'wrong';
  return (
    <div class="actions">
      <Badge text={t(isWrong ? 'Marked wrong' : 'Marked: should come up')} tone={isWrong ? 'bad' : 'good'} />
      <Button onPress={() => call('undoCorrection', { id: of.id }).finally(onChange)}>{t('Undo')}</Button>
    </div>
  );
}

export function Correct(props: Correctable & { id: string; wasShown?: boolean }): VNode {
  const { subject, corrections, onChange, id, wasShown } = props;
  const made = corrections.find(({ memory_id }) => memory_id === id);
  if (made) return <Mark of={made} onChange={onChange} />;

  async function correct(): Promise<void> {
    await call('correctRecall', { ...subject, ref: id, signal: wasShown ? 'wrong' : 'missed' });
    toast(t(wasShown ? 'Recall will leave it out here from now on.' : 'Recall will bring it up here from now on.'));
    onChange();
  }

  return (
    <div class="actions">
      <Button onPress={correct}>{t(wasShown ? 'Wrong' : 'Should have come up')}</Button>
    </div>
  );
}

export function Corrections({ from, onChange }: { from: Listing<Correction>; onChange(): void }): VNode | null {
  if (!from.data?.length && !from.more && !from.error) return null;
  return (
    <Section
      title={t('Your corrections')}
      about={t('They hold for you alone, and stay after the log has dropped their prompts.')}
    >
      <List from={from} empty={<></>}>
        {(items) => (
          <ul class="card entries">
            {items.map((correction) => (
              <li key={correction.id} class="judged">
                <div>
                  <TargetLink {...correction} />
                  {correction.prompt && <p class="excerpt">{correction.prompt}</p>}
                  <p class="facts">
                    {correction.phase !== 'prompt' && <span>{t(PHASES[correction.phase])}</span>}
                    <span>{correction.repo ?? t('every repository')}</span>
                    <Time of={correction.created_at} />
                  </p>
                </div>
                <Mark of={correction} onChange={onChange} />
              </li>
            ))}
          </ul>
        )}
      </List>
    </Section>
  );
}
