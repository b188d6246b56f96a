// What Cursor's three stores share: its tools, and the way it wraps a prompt.
import type { Table } from '../../../system/config-files/format.ts';
import { asText, lookUp, type ToolTable } from '../../hooks/payload.ts';
import { textIn } from '../../hooks/transcript.ts';
import type { RawOutcome } from '../../host.ts';
import { asked, planned, said, tableOf, timeOf, used, withoutLeading, wordsIn } from '../../transcripts/records.ts';
import type { TranscriptEvent } from '../../transcripts/transcript.ts';

/** The terminal agent's names, and then the editor's. */
// prettier-ignore
const TOOLS: ToolTable = {
  Shell: 'shell', Read: 'read', ReadFile: 'read', Write: 'edit', StrReplace: 'edit', Delete: 'edit', ApplyPatch: 'edit',
  run_terminal_cmd: 'shell', run_terminal_command_v2: 'shell', read_file: 'read', read_file_v2: 'read', write: 'edit',
  edit_file: 'edit', edit_file_v2: 'edit', search_replace: 'edit', delete_file: 'edit', apply_patch: 'edit',
};
const WRAPPERS =
  wordsIn(`timestamp user_info rules git_status project_layout agent_transcripts agent_skills attached_files
  external_links image_files additional_data open_and_recently_viewed_files cursor_commands manually_attached_skills
  system_reminder system_notification`);
/** Such as "Friday, Jul 10, 2026, 10:29 AM (UTC-7)". */
const TIMESTAMP = /<timestamp>\w+, ([^<(]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)<\/timestamp>/;

export function promptEvents(content: unknown, fallbackTime?: string): TranscriptEvent[] {
  const text = textIn(content);
  const [, time, sign = '+', hours = '0', minutes = '00'] = TIMESTAMP.exec(text) ?? [];
  const at = timeOf(time && `${time} GMT${sign}${hours.padStart(2, '0')}${minutes}`) ?? fallbackTime;
  const rest = withoutLeading(text, WRAPPERS);
  const [start, end] = [rest.indexOf('<user_query>'), rest.lastIndexOf('</user_query>')];
  if (start >= 0 && end > start) return asked(rest.slice(start + '<user_query>'.length, end), at);
  // A chat opens with a message that only describes the machine, in elements that change between versions.
  return text.startsWith('<user_info>') ? [] : asked(rest, at);
}

export function toolEvents(
  name: unknown,
  input: unknown,
  outcome: RawOutcome & { failed?: boolean },
  at?: string,
): TranscriptEvent[] {
  const fields: Table = tableOf(input);
  if (name === 'CreatePlan' || name === 'create_plan') return said('plan', fields.plan, at);
  if (name === 'TodoWrite' || name === 'todo_write') return planned(fields.todos, 'content', at);
  const path = asText(fields.targetFile ?? fields.target_file ?? fields.relativeWorkspacePath);
  return used(lookUp(TOOLS, name), path ? { path } : input, outcome, at);
}
