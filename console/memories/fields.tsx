import type { VNode } from 'preact';
import { t } from '../language.ts';
import { Field, useFocus, type Values } from '../ui/controls.tsx';

export function ContentFields({ values }: { values: Values }): VNode {
  return (
    <>
      <label>
        <span>{t('Text')}</span>
        <textarea
          name="text"
          aria-label={t('Text')}
          defaultValue={values.text}
          placeholder={t('State the fact and its reason, so that it makes sense on its own')}
          required
          ref={useFocus<HTMLTextAreaElement>()}
        />
      </label>
      <div class="side-by-side">
        <Field label={t('Title')} name="title" defaultValue={values.title} placeholder={t('Taken from the text')} />
        <Field label={t('Tags')} name="tags" defaultValue={values.tags} placeholder={t('Comma-separated')} />
      </div>
      <label>
        <span>{t('Cues')}</span>
        <textarea
          name="cues"
          aria-label={t('Cues')}
          class="short"
          defaultValue={values.cues}
          placeholder={t('One a line: what someone would be doing or asking when this matters')}
        />
      </label>
    </>
  );
}
