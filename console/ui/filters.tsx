// Filters that several pages share. Their values are kept in the URL.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { changeQuery, type Query } from '../address.ts';
import { useListing } from '../loading.ts';
import { type Choice, Field, Select } from './controls.tsx';

const EVERY_ONE = { limit: 1000 };

export function Filter(props: { label: string; name: string; query: Query; choices: Choice[] }): VNode {
  const { label, name, query, choices } = props;
  return (
    <Select
      label={label}
      choices={choices}
      value={query[name] ?? ''}
      onChoose={(value) => changeQuery({ [name]: value })}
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
export function useKbChoices(use: 'read' | 'write'): [id: string, name: string][] {
  return (useListing('listKnowledgeBases', EVERY_ONE).data ?? [])
    .filter(({ role }) => use === 'read' || role !== 'reader')
    .sort((a, b) => Number(b.is_default) - Number(a.is_default))
    .map(({ id, name }) => [id, name]);
}

export function useUserNames(): string[] {
  return useListing('listUsers', EVERY_ONE).data?.map(({ name }) => name) ?? [];
}

export function PlaceFilters({ query }: { query: Query }): VNode {
  return (
    <>
      <Filter label="Repository" name="repo" query={query} choices={[['', 'All'], ...useRepoChoices()]} />
      <Filter label="Knowledge base" name="kb" query={query} choices={[['', 'All'], ...useKbChoices('read')]} />
    </>
  );
}

/** With a repository selected, covers what an agent would see there; otherwise covers every scope. */
export function placeIn({ repo, kb }: Query): { repo?: string; kb?: string; all: boolean } {
  return { repo, kb, all: !repo };
}
