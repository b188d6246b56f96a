// `engram export`, and a chunk of `engram sync`: ExportData and ChunkData in Gentleman-Programming/engram.
import type { Table } from '../../../system/config-files/format.ts';
import { allAs, type Entry, idWithTime, tablesOf, textOf, type Tool } from '../tool.ts';

/** With a tool's name, these are the calls that its plugins recorded by themselves. */
const TOOL_CALL = /^(tool_use|file_change|file_read|command|search)$/;

export const engram: Tool = {
  name: 'engram',
  database: { mark: /engram\.db$|\bprompts_fts\b/, howToExport: 'Run `engram export engram.json`' },
  // Go writes an empty list as null.
  recognises: (record) => ['sessions', 'observations', 'prompts'].every((list) => list in record),
  read: (records) =>
    records.flatMap(({ sessions, observations, prompts }) => {
      const byId = new Map(tablesOf(sessions).map((session) => [session.id, session]));
      return [
        ...tablesOf(observations).map((observation) => entryOf(observation, byId.get(observation.session_id))),
        ...allAs('prompts', prompts),
      ];
    }),
};

function entryOf(observation: Table, session: Table = {}): Entry {
  const { id, type, title, content, topic_key, created_at, updated_at } = observation;
  if (observation.deleted_at) return 'deleted';
  if (observation.tool_name && TOOL_CALL.test(textOf(type))) return 'session_logs';
  const project = textOf(observation.project) || textOf(session.project);
  return {
    // Not `sync_id`, which older versions lack, so that a note would come twice after an upgrade.
    id: idWithTime(id, created_at),
    text: textOf(content) || textOf(title),
    title: textOf(title),
    tags: [type === 'manual' ? '' : textOf(type), textOf(topic_key)],
    created: created_at,
    updated: updated_at,
    project,
    folder: project === session.project ? textOf(session.directory) : undefined,
    isPersonal: observation.scope === 'personal' || observation.scope === 'global',
  };
}
