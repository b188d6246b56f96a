// What a prompt would get in a new session. It stays in the address, and out of the log.
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { changeQuery, type Query } from '../address.ts';
import { t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { Form } from '../ui/controls.tsx';
import { Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/messages.tsx';
import { Explanation } from './explanation.tsx';
import { PlaceChoice, type Places, startAt } from './place.tsx';

export interface Changes {
  /** Counts the corrections made or undone on the page. */
  changes: number;
  onChange(): void;
}

export function useReloadAfter(changes: number, reload: () => void): void {
  const first = useRef(changes);
  useEffect(() => void (changes !== first.current && reload()), [changes]);
}

function Preview({ places, query, changes, onChange }: Changes & { places: Places; query: Query }): VNode {
  const { agent: _agent, max_bytes: _bytes, threshold, ...place } = startAt(places, query);
  const subject = { prompt: query.prompt!, ...place };
  const report = useRoute('previewRecall', { ...subject, threshold });
  useReloadAfter(changes, report.reload);
  return (
    <Loaded from={report}>
      {(loaded) => (
        <div class="explained" aria-live="polite">
          <Explanation report={loaded} place={place} subject={subject} onChange={onChange} />
        </div>
      )}
    </Loaded>
  );
}

export function TryPrompt({ query, ...changing }: Changes & { query: Query }): VNode {
  const places = useRoute('listPlaces', {});
  return (
    <Section title={t('Try a prompt')} about={t('See what it would get in a new session, and why. It is not logged.')}>
      <Loaded from={places}>
        {(loaded) => (
          <div class="card try">
            <Form
              submit={t('Explain')}
              onSubmit={({ prompt }) => (changeQuery({ prompt: prompt?.trim() }), changing.onChange())}
            >
              <label>
                <span>{t('Prompt')}</span>
                <textarea key={query.prompt} name="prompt" defaultValue={query.prompt} onKeyDown={submitOnEnter} />
              </label>
              <div class="inline where">
                <PlaceChoice places={loaded} query={query} />
              </div>
            </Form>
            {query.prompt && <Preview places={loaded} query={query} {...changing} />}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

/** As in an agent. An input method's Enter only picks a word. */
function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.shiftKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form!.requestSubmit();
}
