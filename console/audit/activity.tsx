import type { VNode } from 'preact';
import type { Activity } from '../../src/protocol/accounts.ts';
import { hrefOf } from '../address.ts';
import { t } from '../language.ts';
import { ACTIONS, FIELDS, VALUES } from './words.ts';

const PAGE_OF_KIND: Record<string, string> = {
  memory: 'memories',
  task: 'tasks',
  knowledge_base: 'knowledge-bases',
  member: 'knowledge-bases',
  kb: 'knowledge-bases',
};
/** Shown elsewhere in the row, or an id that tells a reader nothing. */
const UNLISTED = /^(key|pattern|command|replaces|replaced_by|node_key|kb_id|rule_id)$/;

export function Action({ action, detail }: Activity): VNode {
  const phrase = action === 'rule.removed' && detail.replaced_by ? 'Replaced a rule' : ACTIONS[action];
  return (
    <>
      {phrase && <span class="unbroken">{t(phrase)}</span>}
      <p class="facts unbroken">{action}</p>
    </>
  );
}

function Target({ action, target_id, target_name, detail }: Activity): VNode | null {
  const kind = action.split('.')[0]!;
  const pattern = typeof detail.pattern === 'string' ? detail.pattern : target_name;
  if (kind === 'command')
    return (
      <>
        <code class="text">{String(detail.command)}</code>
        {pattern && (
          <p class="facts">
            <a href={hrefOf('rules')}>{t('Rule: {pattern}', { pattern })}</a>
          </p>
        )}
      </>
    );
  if (kind === 'rule' && !detail.on) return <code>{pattern}</code>;
  if (!target_name)
    return kind === 'memory' && target_id ? <p class="quiet">{t('Erased, or no longer shared with you')}</p> : null;
  // A skipped follow-up has no task: its target is its rule.
  const page = action !== 'task.skipped' && PAGE_OF_KIND[kind];
  return (
    <a class="excerpt" href={hrefOf(page ? `${page}/${target_id}` : 'rules')}>
      {target_name}
    </a>
  );
}

function textOf(name: string, value: unknown): string {
  if (typeof value === 'boolean') return value ? t('yes') : t('no');
  if (Array.isArray(value)) return name === 'repos' ? value.join(', ') : String(value.length);
  if (typeof value !== 'string') return JSON.stringify(value);
  const phrase = VALUES[name]?.[value];
  return phrase ? t(phrase) : value;
}

export function Detail(activity: Activity): VNode {
  const facts = Object.entries(activity.detail).filter(([name, value]) => !UNLISTED.test(name) && value !== null);
  return (
    <>
      <Target {...activity} />
      <p class="facts">
        {facts.map(([name, value]) => (
          <span key={name}>
            {t('{name}: {value}', { name: FIELDS[name] ? t(FIELDS[name]) : name, value: textOf(name, value) })}
          </span>
        ))}
      </p>
    </>
  );
}
