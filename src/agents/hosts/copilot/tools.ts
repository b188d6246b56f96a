// Copilot's tools, as both its hooks and its transcripts name them.
import type { ToolTable } from '../../hooks/payload.ts';
import type { RawOutcome } from '../../host.ts';

export const TOOLS: ToolTable = {
  bash: 'shell',
  powershell: 'shell',
  view: 'read',
  create: 'edit',
  edit: 'edit',
  apply_patch: 'edit',
};

/** From what Copilot tells the model about a finished command. */
export function outcomeOf(text: string): RawOutcome {
  const end = /<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>$/.exec(text);
  return { exit_code: Number(end?.[1]), output: text.slice(0, end?.index) };
}
