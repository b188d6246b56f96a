import type { VNode } from 'preact';
import type { RecallCounts } from '../../src/protocol/console-routes.ts';
import type { Phase } from '../../src/protocol/recall.ts';
import type { RouteOutput } from '../../src/protocol/routes.ts';
import { LOCALE, t } from '../language.ts';
import { MemoryLink } from '../memories/parts.tsx';
import { type Bar, Columns, Legend, Rows } from '../ui/bars.tsx';
import { Section } from '../ui/layout.tsx';
import { Empty } from '../ui/messages.tsx';
import { PHASES } from './verdicts.ts';

function sumOf(label: string, parts: RecallCounts[]): Bar {
  const sum = (field: keyof RecallCounts): number => parts.reduce((total, part) => total + part[field], 0);
  return { label, prompts: sum('prompts'), recalled: sum('recalled'), used: sum('used') };
}

function Figure({ name, count, of }: { name: string; count: number; of?: number }): VNode {
  return (
    <div class="card figure">
      <span class="quiet">{name}</span>
      <p>
        <strong>{count}</strong> {of ? <span class="quiet">{Math.round((100 * count) / of)}%</span> : null}
      </p>
    </div>
  );
}

export function Summary(props: RouteOutput<'summariseRecalls'> & { days: Date[]; phase: Phase }): VNode {
  const { days, phase, by_hour, top_memories } = props;
  const { prompts, recalled, used } = sumOf('', by_hour);
  // The last bar has no end, for a page that stays open past midnight or a hub whose clock is ahead.
  const byDay = days.map((day, index) =>
    sumOf(
      day.toLocaleDateString(LOCALE, { month: 'short', day: 'numeric' }),
      by_hour.filter(
        ({ hour }) =>
          Math.max(
            0,
            days.findLastIndex((start) => start <= new Date(hour)),
          ) === index,
      ),
    ),
  );
  const byAgent = [...new Set(by_hour.map(({ agent }) => agent))]
    .map((name) =>
      sumOf(
        name ?? t('unknown'),
        by_hour.filter(({ agent }) => agent === name),
      ),
    )
    .sort((a, b) => b.prompts - a.prompts);
  return (
    <>
      <div class="figures">
        <Figure name={t(PHASES[phase])} count={prompts} />
        <Figure name={t('Recalled a memory')} count={recalled} of={prompts} />
        <Figure name={t('Then opened one')} count={used} of={recalled} />
      </div>
      <Section title={t('By day')} actions={<Legend />}>
        <div class="card">
          <Columns bars={byDay} />
        </div>
      </Section>
      <div class="side-by-side">
        <Section title={t('By agent')}>
          <div class="card">
            <Rows bars={byAgent} />
          </div>
        </Section>
        <Section title={t('Most recalled')}>
          {top_memories.length === 0 ? (
            <Empty title={t('No memories were recalled')} />
          ) : (
            <ol class="card entries most-recalled">
              {top_memories.map((memory) => (
                <li key={memory.id}>
                  <MemoryLink {...memory} />
                  <small class="quiet">
                    {t('shown {shown}, opened {used}', { shown: memory.shown, used: memory.used })}
                  </small>
                </li>
              ))}
            </ol>
          )}
        </Section>
      </div>
    </>
  );
}
