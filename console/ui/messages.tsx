import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { HubError } from '../api.ts';
import type { Loading } from '../loading.ts';

const TOAST_EVENT = 'toast';
const TOAST_MS = 5000;

/** Text whose `backticks` mark code, as in the hub's hints. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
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
        Loading…
      </p>
    );
  return (
    <>
      <Problem error={from.error} />
      {from.data !== undefined && children(from.data)}
    </>
  );
}

/** A notice disappears by itself; an error stays until it is closed. */
export function toast(message: string | Error): void {
  dispatchEvent(new CustomEvent(TOAST_EVENT, { detail: message }));
}

export function Toast(): VNode {
  const [message, setMessage] = useState<string | Error>();
  useEffect(() => {
    let timer = 0;
    addEventListener(TOAST_EVENT, (event) => {
      const { detail } = event as CustomEvent<string | Error>;
      setMessage(detail);
      clearTimeout(timer);
      if (typeof detail === 'string') timer = window.setTimeout(() => setMessage(undefined), TOAST_MS);
    });
  }, []);
  return (
    <div role="status">
      {message && (
        <div class="toast">
          {typeof message === 'string' ? <p>{message}</p> : <Problem error={message} />}
          <button type="button" class="plain" aria-label="Close" onClick={() => setMessage(undefined)}>
            ×
          </button>
        </div>
      )}
    </div>
  );
}
