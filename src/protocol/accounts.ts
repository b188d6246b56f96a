import * as z from 'zod';
import { Name, Paging, Time } from './fields.ts';

export const UserRole = z.enum(['admin', 'member']);
export const MemberRole = z.enum(['reader', 'writer', 'owner']);
export type MemberRole = z.infer<typeof MemberRole>;

export const UserName = z
  .string()
  .trim()
  .normalize('NFKC')
  .min(1, { abort: true })
  .max(80, { abort: true })
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}\p{M} .'’·・@_+-]*$/u,
    "takes letters, digits and, after the first, spaces and . ' · @ _ + -",
  );

export const User = z.object({
  id: z.string(),
  name: z.string(),
  role: UserRole,
  has_password: z.boolean(),
  disabled_at: z.string().nullish(),
  created_at: z.string(),
});
export type User = z.infer<typeof User>;

export const UserRef = z.object({ user: Name.describe("A user's name or id") });
export const UserDraft = z.object({ name: UserName, role: UserRole.default('member') });
export const ChangeUser = UserRef.extend({ name: UserName.optional(), role: UserRole.optional() });

export const Me = z.object({
  user: User.pick({ id: true, name: true, role: true }).extend({ has_password: z.boolean().optional() }),
  key: z.object({
    id: z.string(),
    name: z.string(),
    kb_id: z.string().optional().describe('The knowledge base that the key is limited to'),
  }),
});
export type Me = z.infer<typeof Me>;

export const Member = z.object({ user_id: z.string(), name: z.string(), role: MemberRole });
export type Member = z.infer<typeof Member>;
export const FormerMember = Member.extend({
  remaining_role: MemberRole.optional().describe('What they still are, in a knowledge base of the whole team'),
});
export type FormerMember = z.infer<typeof FormerMember>;
export const MemberDraft = UserRef.extend({
  role: MemberRole.default('reader'),
  expected_role: z
    .enum([...MemberRole.options, 'none'])
    .optional()
    .describe('Their role as the caller last saw it. If it is another now, the answer is 409'),
});

const KeyAccess = z.enum(['full', 'gateway']).describe('A gateway key works only under /v1');

export const KeyDraft = z.object({
  name: Name.default('key'),
  access: KeyAccess.default('full'),
  kb: Name.optional().describe('Limits it to this knowledge base'),
  user: UserRef.shape.user.optional().describe('For another user (admin)'),
});
export type KeyDraft = z.infer<typeof KeyDraft>;
export const ListKeys = Paging.extend(UserRef.partial().shape);

export const KeyLimit = z.object({ id: z.string(), name: z.string() });

export const ApiKey = z.object({
  id: z.string(),
  name: z.string(),
  preview: z.string(),
  access: KeyAccess,
  kb_id: z.string().nullable(),
  owner_id: z.string(),
  created_at: z.string(),
  revoked_at: z.string().nullable(),
});
export type ApiKey = z.infer<typeof ApiKey>;

export const NewApiKey = ApiKey.extend({ api_key: z.string().describe('Shown once') });
export type NewApiKey = z.infer<typeof NewApiKey>;

export const Activity = z.object({
  id: z.string(),
  action: z.string().describe('Such as memory.created or command.denied'),
  owner_id: z.string(),
  target_id: z.string().nullable(),
  target_name: z
    .string()
    .nullable()
    .describe(
      "A memory's title, a rule's pattern or the like, as it is now. Null if erased or not the caller's to read",
    ),
  detail: z.record(z.string(), z.unknown()),
  created_at: z.string(),
});
export type Activity = z.infer<typeof Activity>;

export const ListActivities = Paging.extend({
  action: z.array(Name).max(20).optional().describe('Only these actions, or kinds of action such as command'),
  since: Time.optional(),
  query: Name.optional().describe("Text in the action, its detail or its target's name"),
});

/** Names the key in a local hub's state file. */
export const OWNER_KEY = { id: 'local-owner', name: 'local owner' };
