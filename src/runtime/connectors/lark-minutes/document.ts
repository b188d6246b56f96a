// A minute as one Markdown document.
import { oneLine, withPlainLineEnds } from '../../../protocol/text.ts';
import type { Item } from '../connector.ts';
import type { Detail, Metadata, Transcript } from './api.ts';

const CUT_NOTICE = 'The transcript is over the limit of 5 MB, so its end is left out; the link has all of it.';

export function uriOf(token: string): string {
  return `lark://minutes/${token}`;
}

export function documentOf(detail: Detail, metadata: Metadata, transcript: Transcript): Item {
  const { summary, todos, chapters, keywords } = detail.artifacts;
  const { create_time, duration, url } = metadata;
  const title = oneLine(detail.title || metadata.title) || 'Untitled meeting';
  const facts = [
    duration && `- Length: ${clockTime(duration)}`,
    url && `- Link: ${url}`,
    keywords.length > 0 && `- Keywords: ${keywords.join(', ')}`,
  ];
  const sections = [
    section('Summary', summary),
    section('To-dos', joined(todos.map(todoLine), '\n')),
    section('Chapters', joined(chapters.map(chapterText))),
    section('Transcript', joined([transcript.isCut && CUT_NOTICE, transcript.text])),
  ];
  const date = create_time && `- Date: ${localTime(create_time)}`;
  const text = joined([`# ${title}`, joined([date, ...facts], '\n'), ...sections]);
  return {
    key: detail.minute_token,
    source: uriOf(detail.minute_token),
    uri: uriOf(detail.minute_token),
    title,
    text: withPlainLineEnds(text).replaceAll('\0', ''),
    tags: ['lark', 'meeting'],
    isDocument: true,
    // Leaves out the local date, so that a change of time zone does not look like an edit.
    changeKey: JSON.stringify([title, create_time, facts, sections]),
  };
}

function joined(parts: (string | false | 0 | undefined)[], separator = '\n\n'): string {
  return parts.filter(Boolean).join(separator);
}

function section(heading: string, body: string): string {
  return body.trim() && `## ${heading}\n\n${body.trim()}`;
}

function todoLine({ content, assignees, is_done }: Detail['artifacts']['todos'][number]): string {
  const who = assignees.length > 0 ? ` (${assignees.join(', ')})` : '';
  return content && `- [${is_done ? 'x' : ' '}] ${oneLine(content)}${who}`;
}

function chapterText({ title, start_ms, summary_content }: Detail['artifacts']['chapters'][number]): string {
  const heading = joined([start_ms !== undefined && clockTime(start_ms), oneLine(title)], ' ');
  return joined([heading && `### ${heading}`, summary_content.trim()]);
}

function clockTime(ms: number): string {
  const parts = [ms / 3_600_000, (ms / 60_000) % 60, (ms / 1000) % 60];
  return parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(':');
}

/** The Swedish locale formats dates as ISO 8601 does. */
function localTime(ms: number): string {
  return new Date(ms).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
}
