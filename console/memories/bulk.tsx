// Selecting rows of the list, and acting on all of them.
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { RefFailure } from '../../src/protocol/memories.ts';
import type { MemoryChange } from '../../src/protocol/tending.ts';
import { splitList } from '../../src/protocol/text.ts';
import { HubError } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import { Button, Field, Form, Select, type Values } from '../ui/controls.tsx';
import { Prose } from '../ui/messages.tsx';
import { changeEach } from './changes.ts';
import { AS_IT_IS, mayMove, PlaceFields, WithKbs } from './place.tsx';
import { MAX_ROWS, type Row, type Rows } from './rows.ts';

const FAILURES_NAMED = 5;

export interface Selection {
  /** Only rows that are shown count. */
  chosen: Row[];
  has(id: string): boolean;
  set(ids: string[]): void;
  /** With `isRange`, also every row up to the one that was toggled last. */
  toggle(id: string, isRange: boolean): void;
}

export function useSelection(rows: Row[] = []): Selection {
  const [ids, setIds] = useState(new Set<string>());
  const anchor = useRef<string>(undefined);
  const all = rows.map(({ id }) => id);
  return {
    chosen: rows.filter(({ id }) => ids.has(id)),
    has: (id) => ids.has(id),
    set: (some) => setIds(new Set(some)),
    toggle(id, isRange) {
      const ends = [id, isRange && all.includes(anchor.current!) ? anchor.current! : id].map((each) =>
        all.indexOf(each),
      );
      const range = new Set(all.slice(Math.min(...ends), Math.max(...ends) + 1));
      anchor.current = id;
      setIds(new Set(ids.has(id) ? [...ids].filter((each) => !range.has(each)) : [...ids, ...range]));
    },
  };
}

type Act = (done: Phrase, change: Omit<MemoryChange, 'id'>) => Promise<void>;
type Failure = RefFailure & { title: string };

function TagForm({ act }: { act: Act }): VNode {
  const send = ({ tags = '', how }: Values): Promise<void> =>
    act('Changed the tags of {count} memory.|Changed the tags of {count} memories.', { [how!]: splitList(tags) });
  return (
    <Form inline submit={t('Apply')} onSubmit={send}>
      <Field label={t('Tags')} name="tags" placeholder={t('Comma-separated')} required focus />
      <Select
        label={t('What to do')}
        name="how"
        choices={[
          ['add_tags', t('Add these tags')],
          ['remove_tags', t('Remove these tags')],
        ]}
      />
    </Form>
  );
}

function MoveForm({ act, count }: { act: Act; count: number }): VNode {
  return (
    <WithKbs>
      {(kbs) => {
        async function send({ kb, repo, branch }: Values): Promise<void> {
          const target = kbs.find(({ id }) => id === kb);
          const place = repo === AS_IT_IS ? undefined : { repo, branch };
          if (mayMove(count, target))
            await act('Moved {count} memory.|Moved {count} memories.', { kb: target?.id, place });
        }
        return (
          <Form submit={t('Apply')} onSubmit={send}>
            <PlaceFields kbs={kbs} initial={{ kb: AS_IT_IS, repo: AS_IT_IS }} />
          </Form>
        );
      }}
    </WithKbs>
  );
}

function Failures({ failures }: { failures: Failure[] }): VNode {
  const unnamed = failures.length - FAILURES_NAMED;
  return (
    <div class="problem" role="alert">
      <strong>
        {t('This failed, and is still selected:|These {count} failed, and are still selected:', {
          count: failures.length,
        })}
      </strong>
      {failures.slice(0, FAILURES_NAMED).map((failure) => (
        <p key={failure.ref}>
          <q>{failure.title}</q> <Prose text={new HubError(failure).message} />
        </p>
      ))}
      {unnamed > 0 && <p>{t('And {count} more.', { count: unnamed })}</p>}
    </div>
  );
}

export function BulkBar({
  rows,
  selection,
  isForgotten,
}: {
  rows: Rows;
  selection: Selection;
  isForgotten: boolean;
}): VNode {
  const [form, setForm] = useState<'tag' | 'move'>();
  const [failures, setFailures] = useState<Failure[]>([]);
  const [{ chosen }, shown] = [selection, rows.data!];
  const [count, shared] = [chosen.length, chosen.filter(({ author }) => author).length];
  const isAll = count === shown.length;
  const stillFailed = failures.filter(({ ref }) => selection.has(ref));
  const select = (some: Row[]): void => (selection.set(some.map(({ id }) => id)), setForm(undefined), setFailures([]));

  const act: Act = async (done, change) => {
    const failed = await changeEach(
      done,
      chosen.map(({ id }) => ({ id, ...change })),
    );
    const titles = new Map(chosen.map(({ id, title }) => [id, title]));
    select(chosen.filter(({ id }) => failed.some(({ ref }) => ref === id)));
    setFailures(failed.map((failure) => ({ ...failure, title: titles.get(failure.ref)! })));
  };
  const opener = (name: typeof form, text: Phrase): VNode => (
    <button type="button" aria-expanded={form === name} onClick={() => setForm(form === name ? undefined : name)}>
      {t(text)}
    </button>
  );

  return (
    <div class="bulk" role="group" aria-label={t('Selection')}>
      <div class="actions">
        <label>
          <input
            type="checkbox"
            aria-label={t('Select all')}
            checked={isAll}
            indeterminate={count > 0 && !isAll}
            onChange={() => select(isAll ? [] : shown)}
          />
          {count > 0 ? t('{count} selected', { count }) : t('Select all')}
        </label>
        {isAll && rows.more && count < MAX_ROWS && (
          <Button look="plain" onPress={async () => select(await rows.loadAll())}>
            {t('Select the rest too, up to {count}', { count: MAX_ROWS })}
          </Button>
        )}
        {count === 0 && !rows.more && (
          <span class="quiet">{t('{count} memory|{count} memories', { count: shown.length })}</span>
        )}
        {count > 0 && isForgotten && (
          <Button onPress={() => act('Restored {count} memory.|Restored {count} memories.', { forgotten: false })}>
            {t('Restore')}
          </Button>
        )}
        {count > 0 && !isForgotten && (
          <>
            <Button onPress={() => act('Pinned {count} memory.|Pinned {count} memories.', { pinned: true })}>
              {t('Pin')}
            </Button>
            <Button onPress={() => act('Unpinned {count} memory.|Unpinned {count} memories.', { pinned: false })}>
              {t('Unpin')}
            </Button>
            {opener('tag', 'Tag')}
            {opener('move', 'Move')}
            <Button
              look="danger"
              question={
                shared > 0
                  ? t(
                      '{count} of these is shared. Forget it for everyone?|{count} of these are shared. Forget them for everyone?',
                      { count: shared },
                    )
                  : undefined
              }
              onPress={() => act('Forgot {count} memory.|Forgot {count} memories.', { forgotten: true })}
            >
              {t('Forget')}
            </Button>
          </>
        )}
      </div>
      {count > 0 && form === 'tag' && <TagForm act={act} />}
      {count > 0 && form === 'move' && <MoveForm act={act} count={count} />}
      {stillFailed.length > 0 && <Failures failures={stillFailed} />}
    </div>
  );
}
