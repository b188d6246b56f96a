import * as z from 'zod';
import { Place, Scope } from './fields.ts';
import { LIMITS } from './limits.ts';

export const RuleDraft = Place.extend({
  action: z.enum(['deny', 'warn']),
  pattern: z.string().trim().min(1).max(500).describe('A glob over a shell command: * is any text, ? one character'),
  reason: z.string().trim().min(1).max(1000),
  scope: Scope.optional(),
  for_team: z.boolean().optional().describe('It holds for every user of the hub. Only an admin may set this'),
  replace: z.boolean().default(true).describe('If false, the answer is 409 where it would take the place of a rule'),
});

export const Rule = z.object({
  id: z.string(),
  action: RuleDraft.shape.action,
  pattern: z.string(),
  reason: z.string(),
  scope: Scope,
  repos: z.array(z.string()).describe("Every identity of the rule's repository, the latest first"),
  branch: z.string().nullable(),
  team: z
    .enum(['all', 'copy'])
    .optional()
    .describe("It holds for `all` users of this hub, or is a `copy` from a team's hub"),
  created_at: z.string(),
});
export type Rule = z.infer<typeof Rule>;

export const AddedRule = Rule.extend({
  replaced: Rule.optional().describe('The rule that had this pattern and scope'),
});
export type AddedRule = z.infer<typeof AddedRule>;

export const CommandToTry = z.object({ command: z.string().min(1).max(LIMITS.eventChars) });

export const RuleList = z.object({ items: z.array(Rule), next_cursor: z.null(), digest: z.string() });
export type RuleList = z.infer<typeof RuleList>;
