import type { VNode } from 'preact';
import { type Address, hrefOf } from '../address.ts';
import { useListing, useRoute } from '../loading.ts';
import { Filter, useRepoChoices } from '../ui/filters.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Loaded } from '../ui/messages.tsx';

/** In the same order as the `slots` that `previewBoot` returns. */
const SLOTS = [
  ['Guidance', 'The built-in text, which tells an agent when to search and when to save.'],
  ['Every agent', 'Instructions for all agents, such as “run the tests before you commit”.'],
  ['Personality', 'How agents should talk and behave.'],
  ['Preferences', 'Your language, tools and habits.'],
  ['This agent', 'Instructions for this agent only.'],
] as const;

export function useAgentChoices(): string[] {
  return useListing('listAgents', {}).data?.map(({ name }) => name) ?? [];
}

export function Boot({ query }: Address): VNode {
  const boot = useRoute('previewBoot', { repo: query.repo, agent: query.agent });
  return (
    <Page title="Boot" about="What an agent is told at the start of every session.">
      <div class="inline">
        <Filter label="Repository" name="repo" query={query} choices={[['', 'None'], ...useRepoChoices()]} />
        <Filter label="Agent" name="agent" query={query} choices={[['', 'Any'], ...useAgentChoices()]} />
      </div>
      <Loaded from={boot}>
        {({ slots, text }) => (
          <>
            <ul class="card entries">
              {slots.map(({ uri, memory }, index) => (
                <li key={uri}>
                  <header>
                    <p class="facts">
                      <strong>{SLOTS[index]![0]}</strong> <code>{uri}</code>
                    </p>
                    <a
                      class="button"
                      aria-label={`${memory ? 'Open' : 'Write'} ${uri}`}
                      href={memory ? hrefOf(`memories/${memory.id}`) : hrefOf('memories/new', { uri })}
                    >
                      {memory ? 'Open' : 'Write'}
                    </a>
                  </header>
                  <p class={memory ? 'excerpt' : 'quiet'}>{memory?.text ?? SLOTS[index]![1]}</p>
                </li>
              ))}
            </ul>
            <Section title="Preview" about={`${new Blob([text]).size} bytes`}>
              <pre class="card">{text}</pre>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
