import type { ComponentChildren, VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { LOCALE, t } from '../language.ts';
import type { Listing } from '../loading.ts';
import { Button, Copyable } from './controls.tsx';
import { Loaded, Prose } from './messages.tsx';

interface Titled {
  title: string;
  /** A sentence under the title. */
  about?: string;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

function Header({ level: Heading, title, about, actions }: Titled & { level: 'h1' | 'h2' }): VNode {
  return (
    <header>
      <div>
        <Heading>{title}</Heading>
        {about && (
          <p class="quiet">
            <Prose text={about} />
          </p>
        )}
      </div>
      <div class="actions">{actions}</div>
    </header>
  );
}

export function Page({ children, ...titled }: Titled): VNode {
  useEffect(() => void (document.title = `${titled.title} · memhub`), [titled.title]);
  return (
    <>
      <Header level="h1" {...titled} />
      {children}
    </>
  );
}

export function Section({ children, ...titled }: Titled): VNode {
  return (
    <section aria-label={titled.title}>
      <Header level="h2" {...titled} />
      {children}
    </section>
  );
}

const RELATIVE = new Intl.RelativeTimeFormat(LOCALE);

function ageOf(time: Date): string {
  const minutes = Math.floor((Date.now() - time.getTime()) / 60_000);
  if (minutes < 1) return t('just now');
  if (minutes < 60) return RELATIVE.format(-minutes, 'minute');
  if (minutes < 48 * 60) return RELATIVE.format(-Math.floor(minutes / 60), 'hour');
  return RELATIVE.format(-Math.floor(minutes / (24 * 60)), 'day');
}

export function Time({ of }: { of: string }): VNode {
  const time = new Date(of);
  return (
    <time dateTime={of} title={time.toLocaleString(LOCALE)}>
      {ageOf(time)}
    </time>
  );
}

export type Tone = 'good' | 'bad';

export function Badge({ text, tone }: { text: string; tone?: Tone }): VNode {
  return <span class={`badge ${tone ?? ''}`}>{text}</span>;
}

/** A key or a link that the hub returns only once. */
export function ShownOnce({ about, text }: { about: string; text: string }): VNode {
  return (
    <div class="notice" role="status">
      <p>{about}</p>
      <Copyable text={text} />
    </div>
  );
}

interface ListProps<Item> {
  from: Listing<Item>;
  empty: VNode;
}

export function List<Item>({ from, empty, children }: ListProps<Item> & { children(items: Item[]): VNode }): VNode {
  return (
    <Loaded from={from}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {from.more && <Button onPress={from.more}>{t('Show more')}</Button>}
        </>
      )}
    </Loaded>
  );
}

/** Cell renderers by column heading. The column '' holds a row's buttons. Where it is narrow, each row is a card. */
export type Columns<Item> = Record<string, (item: Item) => ComponentChildren>;

export function Table<Item extends object>({ columns, ...list }: ListProps<Item> & { columns: Columns<Item> }): VNode {
  const cells = Object.entries(columns);
  const keyOf = (item: Item): unknown => ('id' in item ? item.id : JSON.stringify(item));
  return (
    <List {...list}>
      {(items) => (
        <div class="card table">
          <table>
            <thead>
              <tr>
                {cells.map(([heading]) => (
                  <th key={heading}>{heading || <span class="unseen">{t('Actions')}</span>}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {items.map((item) => (
                <tr key={keyOf(item)}>
                  {cells.map(([heading, cell]) => (
                    <td key={heading} class={heading ? undefined : 'buttons'} data-heading={heading || undefined}>
                      {cell(item)}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </List>
  );
}
