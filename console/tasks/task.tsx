import type { VNode } from 'preact';
import type { Address } from '../address.ts';
import { call } from '../api.ts';
import { t } from '../language.ts';
import { Button } from '../ui/controls.tsx';
import { Page, Section, Time } from '../ui/layout.tsx';
import { Empty, Loaded, Prose } from '../ui/messages.tsx';
import { Output } from './output.tsx';
import { type Progress, useProgress } from './progress.ts';
import { StatusBadge } from './status.tsx';

function aboutAbsence({ task, node_name: name, node_online }: Progress): string | undefined {
  if (node_online || task.ended_at) return undefined;
  if (task.cancelled_at) return t('{name} is offline. The task stops as soon as it is back.', { name });
  return task.status === 'queued'
    ? t('{name} is offline. The task waits for it, for up to a day.', { name })
    : t('{name} is offline. The task may still be running there.', { name });
}

export function TaskPage({ id }: Address): VNode {
  const { isCutOff, ...loading } = useProgress(id!);
  return (
    <Loaded from={loading}>
      {(progress) => {
        const { task, text, node_name } = progress;
        const notice = isCutOff ? t('The hub does not answer. Reconnecting…') : aboutAbsence(progress);
        return (
          <Page
            title={t('Task for {agent}', { agent: task.agent })}
            actions={
              !task.ended_at &&
              !task.cancelled_at && (
                <Button look="danger" onPress={() => call('cancelTask', { id: task.id })}>
                  {t('Cancel the task')}
                </Button>
              )
            }
          >
            <p class="facts">
              <StatusBadge {...task} />
              <span title={task.node_key}>{t('on {name}', { name: node_name })}</span>
              <code>{task.cwd}</code>
              <Time of={task.created_at} />
            </p>
            {notice && (
              <p class="notice" role="status">
                {notice}
              </p>
            )}
            <div class="card text">{task.prompt}</div>
            {task.reason && (
              <p class="notice">
                <Prose text={task.reason} />
              </p>
            )}
            {task.answer && (
              <Section title={t('Answer')}>
                <div class="card text">{task.answer}</div>
              </Section>
            )}
            <Section title={t('Output')}>
              {text ? <Output text={text} /> : <Empty title={task.ended_at ? t('No output') : t('No output yet')} />}
            </Section>
          </Page>
        );
      }}
    </Loaded>
  );
}
