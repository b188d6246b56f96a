import type { VNode } from 'preact';
import { t } from './language.ts';
import { Select } from './ui/controls.tsx';

const KEY = 'memhub.theme';

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? '';
}

export function ThemeChoice(): VNode {
  const choose = (theme: string): void => (localStorage.setItem(KEY, theme), applyTheme());
  return (
    <Select
      bare
      label={t('Theme')}
      value={localStorage.getItem(KEY) ?? ''}
      choices={[
        ['', t('System theme')],
        ['light', t('Light')],
        ['dark', t('Dark')],
      ]}
      onChoose={choose}
    />
  );
}
