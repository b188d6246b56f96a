import { PROCESS_ROUTES } from './hub-process.ts';
import type { Route } from './route.ts';
import type { RouteName } from './routes.ts';

/** Building every route's schemas takes longer than starting Node, so a hook or a search loads only its own. */
export async function findRoute(name: RouteName): Promise<Route> {
  if (name === 'health') return PROCESS_ROUTES.health;
  if (name === 'search') return (await import('./search.ts')).SEARCH_ROUTES.search;
  if (name === 'dispatch' || name === 'listRules') return (await import('./hook-events.ts')).HOOK_ROUTES[name];
  return (await import('./routes.ts')).ROUTES[name];
}
