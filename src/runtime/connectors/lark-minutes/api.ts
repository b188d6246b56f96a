// The lark-cli commands that the connector runs, and the schemas of their replies.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { resolve } from 'pathe';
import * as z from 'zod';
import { MemhubError } from '../../../protocol/errors.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { realPath } from '../../../system/files.ts';
import { callLark, type CallOptions, SIGN_IN } from './lark-cli.ts';

/** The rest of a document's limit is for the summary, the to-dos and the chapters. */
const TRANSCRIPT_BYTES = LIMITS.documentBytes - 200_000;
const ARTIFACT_FLAGS = ['--transcript', '--summary', '--todo', '--chapter', '--keyword', '--overwrite'];

// Lark omits or nulls empty fields, and one malformed field must not fail the whole minute.
const LenientString = z.string().catch('');
const Milliseconds = z
  .union([z.number(), z.string().min(1)])
  .pipe(z.coerce.number())
  .optional()
  .catch(undefined);
const listOf = <Entry>(entry: z.ZodType<Entry>): z.ZodType<Entry[]> =>
  z
    .array(z.unknown())
    .catch([])
    .transform((entries) => entries.flatMap((each) => entry.safeParse(each).data ?? []));

const Artifacts = z.object({
  summary: LenientString,
  todos: listOf(z.object({ content: LenientString, assignees: listOf(z.string()), is_done: z.boolean().catch(false) })),
  chapters: listOf(z.object({ title: LenientString, start_ms: Milliseconds, summary_content: LenientString })),
  keywords: listOf(z.string()),
  transcript_file: LenientString,
});

export const Detail = z.object({
  minute_token: z.string(),
  title: LenientString,
  artifacts: Artifacts.catch(() => Artifacts.parse({})),
  status: LenientString,
  hint: LenientString,
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]).catch(''),
  /** Present while Lark is still generating some parts. */
  next_command: LenientString,
});
export type Detail = z.infer<typeof Detail>;

const Metadata = z.object({
  title: LenientString,
  create_time: Milliseconds,
  duration: Milliseconds,
  url: LenientString,
});
export type Metadata = z.infer<typeof Metadata>;

export interface Transcript {
  text: string;
  isCut: boolean;
}

export async function fetchDetails(tokens: string[], options: CallOptions): Promise<Detail[]> {
  const args = ['minutes', '+detail', '--as', 'user', '--minute-tokens', tokens.join(','), ...ARTIFACT_FLAGS];
  const Reply = z.object({ data: z.object({ minutes: z.array(Detail) }) });
  return (await callLark([...args, '--format', 'json'], Reply, options)).data.minutes;
}

export async function fetchMetadata(minute_token: string, options: CallOptions): Promise<Metadata> {
  const args = ['minutes', 'minutes', 'get', '--as', 'user', '--params', JSON.stringify({ minute_token })];
  return (await callLark(args, z.object({ data: z.object({ minute: Metadata }) }), options)).data.minute;
}

export async function readTranscript(file: string, workFolder: string): Promise<Transcript> {
  if (!file) return { text: '', isCut: false };
  const path = realPath(resolve(workFolder, file));
  if (!path.startsWith(`${realPath(workFolder)}/`))
    throw new MemhubError('invalid_file', `lark-cli names a transcript outside its folder: ${file}`);
  const isCut = (await stat(path)).size > TRANSCRIPT_BYTES;
  const read = await text(createReadStream(path, { end: TRANSCRIPT_BYTES - 1 }));
  return { text: isCut ? read.replace(/\uFFFD$/, '') : read, isCut };
}

/** `auth status` reads only local files, and `setup` waits for it, so the limit is short. */
const AUTH_STATUS_TIMEOUT_MS = 10_000;

/** Unlike other replies it has no envelope. Earlier versions give the user's id at the top. */
const Status = z.object({
  identity: z.string(),
  userOpenId: z.string().optional(),
  identities: z.object({ user: z.object({ openId: z.string().optional() }).optional() }).optional(),
});

/** With nobody signed in, `auth status` still exits 0, and names the app's bot or no identity. */
export async function signedInUser(signal?: AbortSignal): Promise<string> {
  const status = await callLark(['auth', 'status'], Status, { signal, timeoutMs: AUTH_STATUS_TIMEOUT_MS });
  const openId = status.identities?.user?.openId ?? status.userOpenId;
  if (status.identity === 'user' && openId) return openId;
  throw new MemhubError('auth_failed', 'lark-cli is not signed in.', SIGN_IN);
}

const PAGE_SIZE = 30;
const SHORTEST_SPAN_MS = 60_000;

export interface Span {
  start: number;
  end: number;
}

const Page = z.object({
  ok: z.literal(true),
  data: z.object({
    items: z.array(z.object({ token: z.string().nullish() })).nullish(),
    has_more: z.boolean().nullish(),
    page_token: z.string().nullish(),
  }),
});

/** Returns the tokens of the minutes, created within the span, that the user owns or attended. */
export async function searchMinutes(span: Span, options: CallOptions): Promise<string[]> {
  const owned = await search('--owner-ids', span, options);
  return [...new Set([...owned, ...(await search('--participant-ids', span, options))])];
}

async function search(role: string, span: Span, options: CallOptions): Promise<string[]> {
  const tokens = await readPages(role, span, options);
  const { start, end } = span;
  if (new Set(tokens).size === tokens.length || end - start <= SHORTEST_SPAN_MS) return tokens;
  // The order can change between pages, so a duplicate means that a minute was missed. Split the span and retry.
  const middle = (start + end) / 2;
  const earlier = await search(role, { start, end: middle }, options);
  return [...tokens, ...earlier, ...(await search(role, { start: middle, end }, options))];
}

async function readPages(role: string, { start, end }: Span, options: CallOptions): Promise<string[]> {
  const filter = [role, 'me', '--start', inSeconds(start), '--end', inSeconds(end)];
  const args = ['minutes', '+search', '--as', 'user', ...filter, '--page-size', String(PAGE_SIZE), '--format', 'json'];
  const tokens: string[] = [];
  const visited = new Set<string>();
  for (let next: string[] = []; ;) {
    const { items, has_more, page_token } = (await callLark([...args, ...next], Page, options)).data;
    tokens.push(...(items ?? []).flatMap(({ token }) => token || []));
    if (!has_more) return tokens;
    if (!page_token || visited.has(page_token))
      throw new MemhubError(
        'bad_reply',
        'Lark reports more minutes, but gives no token for the next page.',
        'Sync again later.',
      );
    visited.add(page_token);
    next = ['--page-token', page_token];
  }
}

function inSeconds(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}
