import type { RouteInput, RouteOutput } from '../protocol/routes.ts';
import { tieFiles } from './tied-files.ts';
import type { Workspace } from './workspace.ts';

/** On this machine's clock, and with a file named as the hub knows it. */
export function searchHistory(
  workspace: Workspace,
  request: RouteInput<'searchHistory'>,
): Promise<RouteOutput<'searchHistory'>> {
  const { files = [], notes } = tieFiles(request.file ? [request.file] : [], workspace);
  // A name that is not here may be that of a deleted file, or of one in another folder.
  const file = (notes.length === 0 && files[0]) || request.file;
  const utc_offset = -new Date().getTimezoneOffset();
  return workspace.hub.call('searchHistory', { ...request, file, utc_offset, ...workspace.place });
}
