import { getTeamAccess } from '../../automation/team-access.ts';
import { applySyncChanges } from '../../sync/apply.ts';
import { listSyncChanges, renewSyncCursors } from '../../sync/changes.ts';
import { findSyncEntries, listSyncEntries } from '../../sync/manifest.ts';
import { applySyncMoves, listSyncMoves } from '../../sync/moves.ts';
import { readSyncStates } from '../../sync/read.ts';
import { applyTeamChanges, applyTeamMoves } from '../../sync/team-copy/apply.ts';
import { dropTeamCopy, releaseTeamMemories } from '../../sync/team-copy/remove.ts';
import { setTeamCopy } from '../../sync/team-copy/set.ts';
import { type HandlerGroup, inTransaction, takingTurns } from '../handler.ts';
import type { Services } from '../services.ts';
import { writeWrappers } from './writes.ts';

const FOLLOWERS_AT_ONCE = 6;

export const syncHandlers = ((services: Services) => {
  const { database, asWriter } = services;
  const { writing } = writeWrappers(services);
  // A whole team asks at once after each change. They queue here, and not in front of everyone else's queries.
  const inTurn = takingTurns(FOLLOWERS_AT_ONCE);

  return {
    getTeamAccess: inTurn(getTeamAccess),
    listSyncEntries,
    findSyncEntries: inTurn(findSyncEntries),
    listSyncChanges: inTurn(listSyncChanges),
    renewSyncCursors: inTurn(renewSyncCursors),
    readSyncStates: inTurn(readSyncStates),
    listSyncMoves: inTurn(listSyncMoves),
    applySyncMoves: writing(applySyncMoves),
    applySyncChanges: writing(applySyncChanges),
    setTeamCopy: inTransaction(setTeamCopy),
    applyTeamChanges: writing(applyTeamChanges),
    applyTeamMoves: writing(applyTeamMoves),
    releaseTeamMemories: writing(releaseTeamMemories),
    dropTeamCopy: (actor, input) => dropTeamCopy(asWriter(actor), input, database),
  };
}) satisfies HandlerGroup;
