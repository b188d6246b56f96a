import type { ComponentChildren, VNode } from 'preact';
import { HubError } from '../api.ts';
import { type Phrase, t } from '../language.ts';
import type { Loading } from '../loading.ts';

export const TOAST_EVENT = 'toast';

/** Text whose `backticks` mark code, as in the hub's hints. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** As `t`, for a sentence whose blanks hold elements, such as a link. */
export function Sentence({ of, values }: { of: Phrase; values: Record<string, ComponentChildren> }): VNode {
  const parts = t(of, typeof values.count === 'number' ? { count: values.count } : {}).split(/\{(\w+)\}/);
  return <>{parts.map((part, index) => (index % 2 ? values[part] : <Prose key={index} text={part} />))}</>;
}

export function Problem({ error }: { error: unknown }): VNode | null {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      <Prose text={error instanceof Error ? error.message : String(error)} />{' '}
      {error instanceof HubError && error.hint && <Prose text={error.hint} />}
    </p>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{typeof children === 'string' ? <Prose text={children} /> : children}</p>}
    </div>
  );
}

export function Loaded<Data>({
  from,
  children,
}: {
  from: Loading<Data>;
  children(data: Data): ComponentChildren;
}): VNode {
  if (from.data === undefined && !from.error)
    return (
      <p class="loading" aria-busy="true">
        {t('Loading…')}
      </p>
    );
  return (
    <>
      <Problem error={from.error} />
      {from.data !== undefined && children(from.data)}
    </>
  );
}

export interface Notice {
  message: string | Error;
  /** Takes back what the notice reports, and refreshes what shows it. */
  undo?(): unknown;
}

/** A notice disappears by itself; an error stays until it is closed, or the page is left. */
export function toast(message: Notice['message'], { undo }: Pick<Notice, 'undo'> = {}): void {
  dispatchEvent(new CustomEvent<Notice>(TOAST_EVENT, { detail: { message, undo } }));
}
