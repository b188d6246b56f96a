// The copy of a team's knowledge bases and rules that a member's own hub keeps.
import * as z from 'zod';
import { MemberRole } from './accounts.ts';
import { Name, Nothing, Ok } from './fields.ts';
import { forAdmins, forUsers } from './route.ts';
import { Rule } from './rules.ts';
import { ApplySyncChanges, SYNC_BATCH, SYNC_ROUTES, SyncOutcomes } from './sync.ts';

const TeamCopy = z.object({
  user_name: Name.optional().describe("The caller's name on the team's hub"),
  is_admin: z.boolean().describe("On the team's hub"),
  knowledge_bases: z.array(z.object({ id: Name, name: Name, description: z.string(), role: MemberRole })),
  rules: z.array(Rule),
});
export type TeamCopy = z.infer<typeof TeamCopy>;

const Sent = z.string().max(300).optional().describe('The cursor up to which its changes were sent');
const Kept = z.object({ kept: z.array(z.string()).describe("The URIs of the caller's unsent changes, now private") });

// prettier-ignore
export const TEAM_COPY_ROUTES = {
  getTeamAccess: forUsers('GET /sync/access', "The shared knowledge bases and the rules that the caller's own hub is to copy", Nothing, TeamCopy.extend({ user_id: Name })),
  setTeamCopy: forAdmins('POST /team-copy', "Set which of a team's knowledge bases and rules are copied here", TeamCopy, z.object({ copies: z.array(z.string()), lost: z.array(z.string()).describe('The ids of copies that are to be dropped') })),
  applyTeamChanges: forAdmins('POST /team-copy/changes', "Repeat the team's changes in a copy, under their authors' names", ApplySyncChanges.extend({ user_id: Name.describe("The caller's id on the team's hub") }), SyncOutcomes),
  applyTeamMoves: forAdmins('POST /team-copy/moves', "Repeat the team's moves in the copies", SYNC_ROUTES.applySyncMoves.input, SYNC_ROUTES.applySyncMoves.output),
  releaseTeamMemories: forAdmins('POST /team-copy/release', "Take memories out of a copy that the team's hub refuses, or no longer shows", z.object({ kb: Name, ids: z.array(Name).max(SYNC_BATCH.entries), sent: Sent }), Kept),
  dropTeamCopy: forAdmins('DELETE /team-copy/:kb', 'Erase a copy, or some more of it', z.object({ kb: Name, sent: Sent }), Ok.extend({ ...Kept.shape, has_more: z.boolean() })),
};
