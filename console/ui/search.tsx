import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { useFocus } from './controls.tsx';

interface SearchProps {
  label: string;
  example: string;
  value?: string;
  focus?: boolean;
  onSearch(words: string): void;
  /** The filters to show beside the search box. */
  children: ComponentChildren;
}

/** Searches on Enter, not on each keystroke, since the hub records every search with no results as a gap. */
export function SearchBar({ label, example, value = '', focus = false, onSearch, children }: SearchProps): VNode {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);

  function type(words: string): void {
    setTyped(words);
    if (!words) onSearch('');
  }

  return (
    <form class="inline" role="search" onSubmit={(event) => (event.preventDefault(), onSearch(typed.trim()))}>
      <label class="wide">
        <span>{label}</span>
        <input
          type="search"
          value={typed}
          placeholder={example}
          aria-keyshortcuts="/"
          onInput={(event) => type(event.currentTarget.value)}
          ref={useFocus<HTMLInputElement>(focus)}
        />
      </label>
      {children}
    </form>
  );
}
