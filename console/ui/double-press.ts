// A second press that follows at once was not meant: by then its control may belong to another item.

/** The double-click time that Windows and macOS have by default. */
const DOUBLE_PRESS_MS = 500;

let last: { label: string | null; at: number } | undefined;

// What is sent after more typing is something new, and a click is judged by its place alone.
for (const event of ['input', 'pointerdown']) addEventListener(event, () => (last = undefined), { capture: true });

/** For presses by key, which have no place on the screen: the same label counts as the same control. */
export function isSecondPress(control: HTMLElement): boolean {
  return last?.label === control.textContent && performance.now() - last.at < DOUBLE_PRESS_MS;
}

/** Covers the control's place for a moment, so that a second click reaches nothing, whatever has moved there. */
export function notePress(control: HTMLElement): void {
  last = { label: control.textContent, at: performance.now() };
  const { left, top, width, height } = control.getBoundingClientRect();
  const cover = document.body.appendChild(document.createElement('div'));
  cover.className = 'pressed';
  Object.assign(cover.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
  // Leaves the focus where it is.
  cover.addEventListener('mousedown', (event) => event.preventDefault());
  setTimeout(() => cover.remove(), DOUBLE_PRESS_MS);
}
