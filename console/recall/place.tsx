// The repository, branch and agent of a preview, with what a hook last sent from there.
import type { VNode } from 'preact';
import type { RouteOutput } from '../../src/protocol/routes.ts';
import { changeQuery, type Query } from '../address.ts';
import { t } from '../language.ts';
import { useListing } from '../loading.ts';
import { Select } from '../ui/controls.tsx';
import { Filter, useRepoChoices } from '../ui/filters.tsx';

/** Git allows no such name. */
const NO_BRANCH = '-';

export type Places = RouteOutput<'listPlaces'>;
export type Start = Places['starts'][number];

export function useAgentChoices(): string[] {
  return useListing('listAgents', {}).data?.map(({ name }) => name) ?? [];
}

const distinct = (names: (string | undefined)[]): string[] => [...new Set(names.flatMap((name) => name || []))];

/** The one last worked on comes first. */
function branchesOf({ starts, branches }: Places, repo?: string): string[] {
  return distinct([...starts, ...branches].map((each) => (each.repo === repo ? each.branch : undefined)));
}

export function startAt(places: Places, { repo, agent, branch: chosen }: Query): Start {
  const { starts } = places;
  const branch = chosen === NO_BRANCH ? undefined : (chosen ?? branchesOf(places, repo)[0]);
  const { aliases, parents, is_home = !repo } = starts.find((start) => start.repo === repo) ?? {};
  const max_bytes = agent ? starts.find((start) => start.agent === agent)?.max_bytes : undefined;
  return { repo, branch, agent, aliases, parents, is_home, max_bytes, threshold: starts[0]?.threshold };
}

export function PlaceChoice({ places, query }: { places: Places; query: Query }): VNode {
  const repos = distinct([...useRepoChoices(), ...places.starts.map(({ repo }) => repo), query.repo]);
  const { branch } = startAt(places, query);
  const branches = distinct([...branchesOf(places, query.repo), branch]);
  return (
    <>
      <Select
        label={t('Repository')}
        value={query.repo ?? ''}
        choices={[['', t('None')], ...repos]}
        onChoose={(repo) => changeQuery({ repo, branch: '' })}
      />
      {branches.length > 0 && (
        <Filter
          label={t('Branch')}
          name="branch"
          query={{ branch: branch ?? NO_BRANCH }}
          choices={[...branches, [NO_BRANCH, t('None')]]}
        />
      )}
    </>
  );
}
