// Filters that several pages share. Their values are kept in the URL.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { changeQuery, type Query } from '../address.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { type Choice, Field, Select } from './controls.tsx';

const EVERY_ONE = { limit: 1000 };

export function Filter(props: { label: string; name: string; query: Query; choices: Choice[] }): VNode {
  const { label, name, query, choices } = props;
  const value = query[name] ?? '';
  // A filter that applies is shown, also when it is no longer on offer.
  const isOffered = choices.some((choice) => [choice].flat()[0] === value);
  return (
    <Select
      label={label}
      choices={isOffered || !value ? choices : [...choices, value]}
      value={value}
      onChoose={(chosen) => changeQuery({ [name]: chosen })}
    />
  );
}

/** Applies on Enter, on leaving the field, and when it is emptied. */
export function TextFilter(props: { label: string; name: string; query: Query; example: string }): VNode {
  const { label, name, query, example } = props;
  const value = query[name] ?? '';
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);

  function type(text: string): void {
    setTyped(text);
    if (!text) changeQuery({ [name]: '' });
  }

  return (
    <Field
      label={label}
      name={name}
      value={typed}
      placeholder={example}
      onInput={(event) => type(event.currentTarget.value)}
      onChange={(event) => changeQuery({ [name]: event.currentTarget.value.trim() })}
    />
  );
}

export function useRepoChoices(): string[] {
  return useListing('listRepos', {}).data?.map(({ repo }) => repo) ?? [];
}

/** The user's default knowledge base comes first. */
function useKbChoices(): [id: string, name: string][] {
  return (useListing('listKnowledgeBases', EVERY_ONE).data ?? [])
    .toSorted((a, b) => Number(b.is_default) - Number(a.is_default))
    .map(({ id, name }) => [id, name]);
}

/** `others` come before the repositories. */
/** `others` come before the repositories. */
export function PlaceFilters({ query, others = [] }: { query: Query; others?: Choice[] }): VNode {
  const all = ['', t('All')] as const;
  return (
    <>
      <Filter label={t('Repository')} name="repo" query={query} choices={[all, ...others, ...useRepoChoices()]} />
      <Filter label={t('Knowledge base')} name="kb" query={query} choices={[all, ...useKbChoices()]} />
    </>
  );
}

/** With a repository selected, covers what an agent would see there; otherwise covers every scope. */
export function placeIn({ repo, kb }: Query): { repo?: string; kb?: string; all: boolean } {
  return { repo, kb, all: !repo };
}
