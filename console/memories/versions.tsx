import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Memory, Revision } from '../../src/protocol/memories.ts';
import { withPlainLineEnds } from '../../src/protocol/text.ts';
import { LOCALE, type Phrase, t } from '../language.ts';
import { Button, type Values } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { Badge, Section, Time } from '../ui/layout.tsx';
import { changeTogether } from './changes.ts';
import { ownTags } from './parts.tsx';

const VERSIONS_SHOWN = 10;
const LABELS: Record<string, Phrase> = { title: 'Title', tags: 'Tags', cues: 'Cues', files: 'Files' };

/** As the editor has them. */
export function fieldsOf({ text, title, tags, cues = [], files = [] }: Memory | Revision): Values {
  return {
    text: withPlainLineEnds(text),
    title,
    tags: ownTags({ tags }).join(', '),
    cues: cues.join('\n'),
    files: files.join('\n'),
  };
}

/** Those that differ, beside the text. A title that is only the start of the text changes with it. */
function changedLabels(from: Values, to: Values): string[] {
  const isDerived = [from, to].every(({ text, title }) => text!.slice(0, 200).includes(title!.replace(/…$/, '')));
  const follows = (name: string): boolean => name === 'title' && isDerived && from.text !== to.text;
  return Object.keys(LABELS).filter((name) => (from[name] ?? '') !== to[name] && !follows(name));
}

export function ContentDiff({ from, to }: { from: Values; to: Values }): VNode {
  const changed = changedLabels(from, to);
  return (
    <>
      {changed.length > 0 && (
        <dl class="source">
          {changed.map((name) => (
            <Fragment key={name}>
              <dt>{t(LABELS[name]!)}</dt>
              <dd>
                <Diff from={from[name] ?? ''} to={to[name]!} />
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
      <Diff from={from.text!} to={to.text!} brief />
    </>
  );
}

function Restore({ memory, revision }: { memory: Memory; revision: Revision }): VNode {
  const { id, version } = memory;
  const numbers = { version: String(revision.version), next: String(version + 1) };
  const others = changedLabels(fieldsOf(memory), fieldsOf(revision)).map((name) => t(LABELS[name]!).toLowerCase());
  const fields = new Intl.ListFormat(LOCALE).format(others);
  const change = { id, version, forgotten: false, content_of: { id, version: revision.version } };
  const isSame = others.length === 0 && revision.text === memory.text;
  if (isSame) return <Badge text={t('same as now')} />;
  return (
    <Button
      question={
        fields && t('This also brings back the {fields} of version {version}. Restore it?', { ...numbers, fields })
      }
      onPress={() => changeTogether(t('Version {version} is back, as version {next}.', numbers), change)}
    >
      {t('Restore version {version}', numbers)}
    </Button>
  );
}

export function Versions({ memory, canWrite }: { memory: Memory; canWrite: boolean }): VNode | null {
  const versions = memory.history ?? [];
  const [shown, setShown] = useState(VERSIONS_SHOWN);
  if (versions.length < 2) return null;
  return (
    <Section title={t('History')} about={t('Each version, with what it changed.')}>
      <ol class="card entries">
        {versions.slice(0, shown).map((revision, index) => (
          <li key={revision.version}>
            <header>
              <p class="facts">
                <strong>{t('Version {version}', { version: String(revision.version) })}</strong>
                <span>{t('from {origin}', { origin: revision.origin })}</span>
                <Time of={revision.updated_at} />
              </p>
              {index === 0 ? (
                <Badge text={t('current')} />
              ) : (
                canWrite && <Restore memory={memory} revision={revision} />
              )}
            </header>
            <ContentDiff from={fieldsOf(versions[index + 1] ?? revision)} to={fieldsOf(revision)} />
          </li>
        ))}
      </ol>
      {versions.length > shown && <Button onPress={() => setShown(shown + VERSIONS_SHOWN)}>{t('Show more')}</Button>}
    </Section>
  );
}
