import type { VNode } from 'preact';
import type { Delivery } from '../../src/protocol/event-rules.ts';
import { LOCALE, t } from '../language.ts';
import { useListing } from '../loading.ts';
import { Badge, Section, Table, Time } from '../ui/layout.tsx';
import { EVENTS, REFRESH_MS } from './shared.tsx';

const TONES = { delivered: 'good', failed: 'bad', pending: undefined } as const;

function Failure({ error, next_attempt_at }: Delivery): VNode | null {
  if (!error) return null;
  const time = next_attempt_at && new Date(next_attempt_at).toLocaleTimeString(LOCALE, { timeStyle: 'short' });
  return (
    <>
      {error}
      {time && <p class="facts">{t('Next attempt at {time}', { time })}</p>}
    </>
  );
}

export function Deliveries(): VNode | null {
  const deliveries = useListing('listDeliveries', { limit: 10 }, REFRESH_MS);
  if (!deliveries.data?.length) return null;
  return (
    <Section title={t('Webhooks')} about={t('What was sent. One that fails is tried again for about a day.')}>
      <Table
        from={deliveries}
        empty={<></>}
        columns={{
          [t('When')]: ({ created_at }) => <Time of={created_at} />,
          [t('Address')]: ({ notify }) => notify ?? <span class="quiet">{t('A webhook that was removed')}</span>,
          [t('Event')]: ({ on }) => t(EVENTS[on]),
          [t('Status')]: ({ status }) => <Badge text={t(status)} tone={TONES[status]} />,
          [t('Attempts')]: ({ attempts }) => attempts,
          [t('Error')]: (delivery) => <Failure {...delivery} />,
        }}
      />
    </Section>
  );
}
