import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Rule } from '../../src/protocol/rules.ts';
import { type Phrase, t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { Field } from '../ui/controls.tsx';
import { Loaded, Sentence } from '../ui/messages.tsx';
import { scopeOf } from './shared.tsx';

const VERDICTS: Record<Rule['action'], Record<'everywhere' | 'scoped', Phrase>> = {
  deny: { everywhere: 'Denied by {pattern}: {reason}', scoped: 'Denied in {scope} by {pattern}: {reason}' },
  warn: { everywhere: 'Warning from {pattern}: {reason}', scoped: 'Warning in {scope} from {pattern}: {reason}' },
};

function Verdict(rule: Rule): VNode {
  const { action, pattern, reason, scope } = rule;
  return (
    <p class={action}>
      <Sentence
        of={VERDICTS[action][scope === 'global' ? 'everywhere' : 'scoped']}
        values={{ pattern: <code>{pattern}</code>, scope: scopeOf(rule), reason }}
      />
    </p>
  );
}

function Verdicts({ command }: { command: string }): VNode {
  return (
    <Loaded from={useRoute('matchRules', { command })}>
      {({ items }) =>
        items.length === 0 ? (
          <p>{t('No rule matches, so it would run.')}</p>
        ) : (
          items
            .toSorted((one, other) => one.action.localeCompare(other.action))
            .map((rule) => <Verdict key={rule.id} {...rule} />)
        )
      }
    </Loaded>
  );
}

/** The hub answers, with the matcher that hooks use. */
export function TryCommand({ rules }: { rules: Rule[] }): VNode {
  const [command, setCommand] = useState('');
  return (
    <div class="try-command">
      <Field
        label={t('Try a command')}
        name="command"
        value={command}
        placeholder="git push origin main --force"
        spellcheck={false}
        onInput={(event) => setCommand(event.currentTarget.value)}
      />
      <div aria-live="polite">
        {command.trim() ? (
          <Verdicts key={rules.map(({ id }) => id).join()} command={command} />
        ) : (
          <p class="quiet">{t('It is checked against these rules as you type. Nothing runs.')}</p>
        )}
      </div>
    </div>
  );
}
