import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Rating } from '../../src/protocol/insights.ts';
import { hrefOf } from '../address.ts';
import { call } from '../api.ts';
import { LOCALE, type Phrase, t } from '../language.ts';
import { useListing, useRoute } from '../loading.ts';
import { announceChange, useReloadOnChange } from '../memories/changes.ts';
import { MemoryLink, placeOf, repeatsTitle } from '../memories/parts.tsx';
import { Proposals } from '../memories/proposals.tsx';
import { Button } from '../ui/controls.tsx';
import { Page, Section } from '../ui/layout.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Empty, Loaded, toast } from '../ui/messages.tsx';

const RATINGS: [Rating, Phrase][] = [
  ['again', 'Again'],
  ['hard', 'Hard'],
  ['good', 'Good'],
  ['easy', 'Easy'],
];

const dayOf = (time: string): string => new Date(time).toLocaleDateString(LOCALE, { dateStyle: 'medium' });

function Due(): VNode {
  const due = useRoute('listReviews', { all: true, limit: 1 });
  // A card stays on screen until the next has loaded, and takes one rating.
  const rated = useRef<unknown>(undefined);
  useReloadOnChange(due);

  async function rate(ref: string, rating: Rating): Promise<void> {
    if (rated.current === due.data) return;
    rated.current = due.data;
    try {
      const review = await call('markReview', { ref, rating, with_undo: true });
      const undo = (): Promise<void> => call('undo', { undo: review.undo! }).then(announceChange);
      toast(t('Next on {day}.', { day: dayOf(review.due) }), { undo });
    } catch (error) {
      rated.current = undefined;
      throw error;
    } finally {
      due.reload();
    }
  }

  return (
    <Loaded from={due}>
      {({ total, items: [memory], next_due }) =>
        memory ? (
          <Section
            title={t('{count} memory is due|{count} memories are due', { count: total })}
            about={t('Read it, and say how well you knew it. The better you did, the later it comes back.')}
          >
            <div class="card stacked">
              <div>
                <MemoryLink {...memory} />
                <p class="facts">{placeOf(memory)}</p>
              </div>
              {!repeatsTitle(memory.text, memory.title) && <Markdown text={memory.text} />}
              <div class="actions">
                {RATINGS.map(([rating, text], index) => (
                  <Button key={rating} shortcut={String(index + 1)} onPress={() => rate(memory.id, rating)}>
                    {t(text)} <kbd aria-hidden="true">{index + 1}</kbd>
                  </Button>
                ))}
                <a href={hrefOf(`memories/${memory.id}`)}>{t('It is no longer true')}</a>
              </div>
            </div>
          </Section>
        ) : (
          <Empty title={t('Nothing is due')}>
            {next_due
              ? t('The next review is on {day}.', { day: dayOf(next_due) })
              : t('Each new memory comes up here once, and then less and less often.')}
          </Empty>
        )
      }
    </Loaded>
  );
}

export function Review(): VNode {
  const proposals = useListing('listProposals', {});
  useReloadOnChange(proposals);
  return (
    <Page title={t('Review')} about={t('Decide on proposals, and then go over the memories that are due.')}>
      <Proposals title={t('Proposals')} proposals={proposals} withKeys />
      <Due />
    </Page>
  );
}
