import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { SESSION_EVENT } from '../api.ts';
import { t } from '../language.ts';
import { Button } from './controls.tsx';
import { type Notice, Problem, TOAST_EVENT } from './messages.tsx';

const NOTICE_MS = 5000;
const UNDO_MS = 15_000;

/** Shows the latest `toast()`. */
export function Toast(): VNode {
  const [notice, setNotice] = useState<Notice>();
  const close = (): void => setNotice(undefined);
  const { message, undo } = notice ?? {};

  useEffect(() => {
    addEventListener(TOAST_EVENT, (event) => setNotice((event as CustomEvent<Notice>).detail));
    // One user's notice, and its undo, is not for the next.
    addEventListener(SESSION_EVENT, close);
    addEventListener('hashchange', () => setNotice((shown) => (shown?.message instanceof Error ? undefined : shown)));
  }, []);
  useEffect(() => {
    if (typeof message !== 'string') return;
    const timer = setTimeout(close, undo ? UNDO_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);

  async function takeBack(): Promise<void> {
    await undo!();
    // The undo may have had its own say.
    setNotice((shown) => (shown === notice ? { message: t('Undone.') } : shown));
  }

  return (
    <div role="status">
      {message && (
        <div class="toast">
          {typeof message === 'string' ? <p>{message}</p> : <Problem error={message} />}
          {undo && <Button onPress={takeBack}>{t('Undo')}</Button>}
          <button type="button" class="plain" aria-label={t('Close')} onClick={close}>
            ×
          </button>
        </div>
      )}
    </div>
  );
}
