import type { VNode } from 'preact';
import type { Task, TaskStatus } from '../../src/protocol/tasks.ts';
import { type Phrase, t } from '../language.ts';
import { Badge, type Tone } from '../ui/layout.tsx';

const STATUSES: Record<TaskStatus, [Phrase, Tone?]> = {
  queued: ['queued'],
  running: ['running', 'good'],
  succeeded: ['succeeded', 'good'],
  failed: ['failed', 'bad'],
  refused: ['refused', 'bad'],
  cancelled: ['cancelled'],
  timed_out: ['timed out', 'bad'],
  lost: ['lost', 'bad'],
};

export function StatusBadge({ status, cancelled_at, ended_at }: Task): VNode {
  if (cancelled_at && !ended_at) return <Badge text={t('stopping')} />;
  const [phrase, tone] = STATUSES[status];
  return <Badge text={t(phrase)} tone={tone} />;
}
