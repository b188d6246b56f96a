import type { VNode } from 'preact';
import { t } from '../language.ts';
import { CommandRules } from '../rules/command-rules.tsx';
import { Deliveries } from '../rules/deliveries.tsx';
import { EventRules } from '../rules/event-rules.tsx';
import { Page } from '../ui/layout.tsx';

export function Rules(): VNode {
  return (
    <Page title={t('Rules')}>
      <CommandRules />
      <EventRules />
      <Deliveries />
    </Page>
  );
}
