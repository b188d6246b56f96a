import * as z from 'zod';
import { Name, Place } from './fields.ts';

export const RepoLink = z.object({
  repo: z.string(),
  kind: z
    .enum(['linked', 'alias', 'former', 'checkout_only', 'parent', 'successor', 'left'])
    .describe(
      'linked: by hand. alias: another name. former: an earlier identity. checkout_only: one that other clones do not ' +
        'see. parent: holds this project. successor: sees this one. left: a remote that was set back; not linked',
    ),
  is_partial: z.boolean().describe('The two are in use apart, and linking them by hand would share more'),
  until: z.string().optional().describe('Only what was saved up to this time is seen'),
});
export type RepoLink = z.infer<typeof RepoLink>;

export const RepoLinkList = z.object({ links: z.array(RepoLink) });

export const RepoDefault = z.object({
  kb: z.object({ id: z.string(), name: z.string() }).nullable().describe("The id `git` means the repository's files"),
  is_lost: z.boolean().optional().describe('The caller can no longer write to the one that they chose'),
});
export type RepoDefault = z.infer<typeof RepoDefault>;

export const GetRepoDefault = Place.extend({
  uri: z.string().optional().describe('None is given if another has this URI'),
});
export const ChooseRepoDefault = Place.extend({
  kb: Name.describe("A name or an id, or `git` for the repository's files"),
});
