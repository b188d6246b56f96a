import { go } from './address.ts';

/** Focuses and clicks the control whose `aria-keyshortcuts` names the key. `/` opens the search from any page. */
export function onShortcut(event: KeyboardEvent): void {
  const isTyping = (event.target as Element).closest('input, textarea, select');
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!control && event.key !== '/') return;
  event.preventDefault();
  if (!control) return go('memories', { focus: '1' });
  control.focus();
  control.click();
}
