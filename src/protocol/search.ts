// Searching, and what it shares with the other ways to read memories.
import * as z from 'zod';
import { Name, Paging, Place, Scope } from './fields.ts';
import { forAnyKey } from './route.ts';

export const Tags = z.array(Name).max(50);
export const KbRef = Name.describe('Name or id of a knowledge base');
export const All = z.boolean().describe('Every repository and branch');

export const MemoryFilter = z.object({
  tags: Tags.optional().describe('Only memories with all of these tags'),
  kb: KbRef.optional(),
  all: All.optional(),
  ...Place.shape,
});
export type MemoryFilter = z.infer<typeof MemoryFilter>;

export const RepoOnly = z.object({
  repo_only: z
    .boolean()
    .optional()
    .describe("Only this repository's own memories, of all its branches. With no repository, only global ones"),
});
export type RepoOnly = z.infer<typeof RepoOnly>;

export const StaleName = z.object({
  name: z.string().min(1).max(1000).describe('A path or a symbol, as the memory has it'),
  moved_to: z
    .string()
    .max(5000)
    .optional()
    .describe("Its path now, from the repository's top. Without one, it is gone"),
});
export type StaleName = z.infer<typeof StaleName>;

/** What a reader must know of a memory, wherever it is shown. */
export const Marks = z.object({
  kb_name: z.string().optional().describe("Unless it is the caller's default knowledge base"),
  author: z.string().optional().describe('Who saved it, if its knowledge base is shared'),
  edited_by: z.string().optional().describe('Who changed it last, if that was someone else'),
  git_file: z.string().optional().describe("If it is the repository's: its file, which is the only way to change it"),
  likely_replaced_by: z.string().optional().describe('The URI of a newer note that seems to update it'),
  stale: z
    .array(StaleName)
    .optional()
    .describe("The files and symbols that it names and the caller's checkout has lost"),
});
export type Marks = z.infer<typeof Marks>;

export const Search = MemoryFilter.extend({
  query: z.string().describe('Any words, in English or Chinese; there is no query syntax'),
  limit: Paging.shape.limit.unwrap().default(10),
  ...RepoOnly.shape,
  hybrid: z.boolean().optional().describe('Also match by meaning'),
  rerank: z.boolean().optional().describe('Have a model order the results'),
});

export const SearchHit = z.object({
  id: z.string(),
  uri: z.string(),
  title: z.string(),
  heading: z.string().optional().describe('For a document: the headings above the passage'),
  snippet: z.string(),
  score: z.number().describe('From 0 to 1'),
  scope: Scope,
  kb_id: z.string().optional(),
  ...Marks.shape,
  updated_at: z.string(),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchReply = z.object({
  query_id: z.string(),
  results: z.array(SearchHit),
  hybrid: z.enum(['embeddings', 'graph']).optional().describe('What was added to the match by words'),
  rerank: z.enum(['model', 'graph']).optional().describe('What ordered the results'),
  notice: z.string().optional().describe('Why no model was used, or not for everything'),
});
export type SearchReply = z.infer<typeof SearchReply>;

export const SEARCH_ROUTES = { search: forAnyKey('POST /search', 'Search memories', Search, SearchReply) };
