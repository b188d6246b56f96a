// Notes that conflict, side by side, and notes that have gone stale.
import type { ComponentChildren, VNode } from 'preact';
import type { Concern, Excerpt, MemoryChange } from '../../src/protocol/tending.ts';
import { hrefOf } from '../address.ts';
import { type Phrase, t } from '../language.ts';
import { Button } from '../ui/controls.tsx';
import { type Piece, usePieces } from '../ui/diff.tsx';
import { Badge } from '../ui/layout.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { changeTogether } from './changes.ts';
import { Facts, marksText, MemoryLink, repeatsTitle } from './parts.tsx';

/** Of two texts that share less, nearly every word would be marked. */
const MIN_SHARED = 0.5;

const PAIRS = {
  sync_conflict: [
    'sync conflict',
    'It was changed in two places, and a sync kept both versions.',
    'Conflict copy',
    'In use',
  ],
  contradiction: ['contradiction', 'The newer note seems to say otherwise.', 'Older', 'Newer'],
  duplicate: ['duplicate', 'These seem to say the same.', 'Older', 'Newer'],
} as const;

const seen = ({ id, version }: Excerpt): MemoryChange => ({ id, version });

function forgetQuestion({ is_shared, title }: Excerpt): string | undefined {
  return is_shared ? t('“{title}” is shared. Forget it for everyone?', { title }) : undefined;
}

interface SideProps {
  memory: Excerpt;
  role: Phrase;
  /** Its own text, in which the changed pieces are those that the other lacks. */
  pieces: Piece[];
  children: ComponentChildren;
}

function Side({ memory, role, pieces, children }: SideProps): VNode {
  return (
    <div class="side" role="group" aria-label={t(role)}>
      <p class="facts">
        <strong>{t(role)}</strong>
        <Facts of={memory} />
      </p>
      <MemoryLink {...memory} likely_replaced_by={undefined} />
      <div class="text" tabIndex={0}>
        {pieces.map(({ value, added, removed }, index) =>
          added || removed ? <mark key={index}>{value}</mark> : value,
        )}
      </div>
      {memory.is_cut && <p class="quiet">{t('This is only its start. Open it to read the rest.')}</p>}
      <div class="actions">{children}</div>
    </div>
  );
}

function Pair({ kind, memory, other }: Required<Concern> & { kind: keyof typeof PAIRS }): VNode {
  const [name, about, role, otherRole] = PAIRS[kind];
  const isCopy = kind === 'sync_conflict';
  const pieces = usePieces(memory.text, other.text);
  const shared = pieces.reduce((sum, { value, added, removed }) => sum + (added || removed ? 0 : value.length), 0);
  const isAlike = shared >= MIN_SHARED * Math.min(memory.text.length, other.text.length);
  const forget = (one: Excerpt): MemoryChange => ({ ...seen(one), forgotten: true });
  const keptOne = t('Kept one, and forgot the other.');

  // A copy's text takes the place of the one in use, so that the URI and all that refers to it stay.
  const keepFirst = (): Promise<void> =>
    isCopy
      ? changeTogether(
          t('The copy’s text is now in use.'),
          { ...seen(other), content_of: { id: memory.id, version: memory.version } },
          forget(memory),
        )
      : changeTogether(keptOne, seen(memory), forget(other));
  const keepBoth = (): Promise<void> =>
    changeTogether(
      t('Kept both.'),
      { ...seen(memory), stamps: isCopy ? ['confirmed', 'kept'] : ['confirmed'] },
      ...(other.can_write && other.likely_replaced_by === memory.uri
        ? [{ ...seen(other), stamps: ['confirmed' as const] }]
        : []),
    );
  const sharing = other.is_shared && other.kb_id !== memory.kb_id;
  const firstQuestion = isCopy
    ? sharing
      ? t('This shares the copy’s text with everyone who reads “{name}”. Go on?', { name: other.kb_name ?? '' })
      : undefined
    : forgetQuestion(other);

  return (
    <li class="pair">
      <header>
        <p class="facts">
          <Badge text={t(name)} tone={kind === 'duplicate' ? undefined : 'bad'} /> {t(about)}
        </p>
        <Button onPress={keepBoth}>{t('Keep both')}</Button>
      </header>
      <div class="side-by-side">
        <Side
          memory={memory}
          role={role}
          pieces={isAlike ? pieces.filter(({ added }) => !added) : [{ value: memory.text }]}
        >
          {other.can_write ? (
            <Button question={firstQuestion} onPress={keepFirst}>
              {t('Keep this')}
            </Button>
          ) : (
            <span class="quiet">{t('You can only read the other one.')}</span>
          )}
        </Side>
        <Side
          memory={other}
          role={otherRole}
          pieces={isAlike ? pieces.filter(({ removed }) => !removed) : [{ value: other.text }]}
        >
          <Button
            question={isCopy ? undefined : forgetQuestion(memory)}
            onPress={() => changeTogether(keptOne, seen(other), forget(memory))}
          >
            {t('Keep this')}
          </Button>
        </Side>
      </div>
    </li>
  );
}

/** A stale note, or a conflict copy whose original is gone. */
function Single({ kind, memory }: Concern): VNode {
  const { id, title, text, stale } = memory;
  return (
    <li class="single">
      <header>
        <MemoryLink {...memory} stale={undefined} />
        <div class="actions">
          <Button onPress={() => changeTogether(t('Kept.'), { ...seen(memory), stamps: ['kept'] })}>{t('Keep')}</Button>
          <a class="button" href={hrefOf(`memories/${id}`, { edit: '1' })}>
            {t('Edit')}
          </a>
          <Button
            question={forgetQuestion(memory)}
            onPress={() => changeTogether(t('Forgotten. It can be restored.'), { ...seen(memory), forgotten: true })}
          >
            {t('Forget')}
          </Button>
        </div>
      </header>
      <p class="why">
        {kind === 'stale' ? marksText({ stale }) : t('A sync kept this copy, and its original is no longer here.')}
      </p>
      {!repeatsTitle(text, title) && <Markdown text={text} />}
      <p class="facts">
        <Facts of={memory} />
      </p>
    </li>
  );
}

export function Concerns({ items }: { items: Concern[] }): VNode {
  return (
    <ul class="card entries">
      {items.map(({ kind, memory, other }) =>
        other && kind !== 'stale' ? (
          <Pair key={memory.id + other.id} kind={kind} memory={memory} other={other} />
        ) : (
          <Single key={memory.id} kind={kind} memory={memory} />
        ),
      )}
    </ul>
  );
}
