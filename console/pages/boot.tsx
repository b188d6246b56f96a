import type { VNode } from 'preact';
import type { Memory } from '../../src/protocol/memories.ts';
import { type Address, hrefOf } from '../address.ts';
import { type Phrase, t } from '../language.ts';
import { useRoute } from '../loading.ts';
import { PlaceChoice, type Start, startAt, useAgentChoices } from '../recall/place.tsx';
import { Filter } from '../ui/filters.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/messages.tsx';

/** In the same order as the `slots` that `previewBoot` returns. */
const SLOTS: [name: Phrase, about: Phrase][] = [
  ['Guidance', 'The built-in text, which tells an agent when to search and when to save.'],
  ['Every agent', 'Instructions for all agents, such as “run the tests before you commit”.'],
  ['Personality', 'How agents should talk and behave.'],
  ['Preferences', 'Your language, tools and habits.'],
  ['This agent', 'Instructions for this agent only.'],
];

function Slot({
  uri,
  memory,
  index,
  repo,
}: {
  uri: string;
  memory: Memory | null;
  index: number;
  repo?: string;
}): VNode {
  const [name, about] = SLOTS[index]!;
  return (
    <li>
      <header>
        <p class="facts">
          <strong>{t(name)}</strong> <code>{uri}</code>
          {memory && <span>{memory.repo ?? t('every repository')}</span>}
        </p>
        <div class="actions">
          {memory && (
            <a class="button" aria-label={t('Open {uri}', { uri })} href={hrefOf(`memories/${memory.id}`)}>
              {t('Open')}
            </a>
          )}
          {(!memory || (repo && !memory.repo)) && (
            <a class="button" aria-label={t('Write {uri}', { uri })} href={hrefOf('memories/new', { uri, repo })}>
              {t(memory ? 'Write for this repository' : 'Write')}
            </a>
          )}
        </div>
      </header>
      <p class={memory ? 'excerpt' : 'quiet'}>{memory?.text ?? t(about)}</p>
    </li>
  );
}

function Preview({ threshold: _threshold, ...start }: Start): VNode {
  return (
    <Loaded from={useRoute('previewBoot', start)}>
      {({ slots, text }) => (
        <>
          <ul class="card entries slots">
            {slots.map((slot, index) => (
              <Slot key={slot.uri} {...slot} index={index} repo={start.repo} />
            ))}
          </ul>
          <Section
            title={t('Preview')}
            about={t('As the agent gets it: {count} bytes', { count: new Blob([text]).size })}
          >
            <pre class="card">{text}</pre>
          </Section>
        </>
      )}
    </Loaded>
  );
}

export function Boot({ query }: Address): VNode {
  const agents = useAgentChoices();
  return (
    <Page title={t('Boot')} about={t('What an agent is told at the start of every session.')}>
      <Loaded from={useRoute('listPlaces', {})}>
        {(places) => (
          <>
            <div class="inline where">
              <PlaceChoice places={places} query={query} />
              <Filter label={t('Agent')} name="agent" query={query} choices={[['', t('Any')], ...agents]} />
            </div>
            <Preview {...startAt(places, query)} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
