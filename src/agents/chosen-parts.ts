// Which parts the user asked for in each host. The files alone cannot tell a part that was lost from one left out.
import { isDeepStrictEqual } from 'node:util';
import { stateFile } from '../client/paths.ts';
import { readState, writeState } from '../system/files.ts';
import { type Host, type Part, PARTS } from './host.ts';

const choicesFile = (): string => stateFile('chosen-parts');

export function chosenParts(host: Host): Part[] {
  return readState<Record<string, Part[]>>(choicesFile())?.[host.id] ?? [];
}

export function recordChoice(host: Host, parts: readonly Part[], isWanted: boolean): void {
  const before = chosenParts(host);
  const after = PARTS.filter((part) => (parts.includes(part) ? isWanted : before.includes(part)));
  if (!isDeepStrictEqual(after, before))
    writeState(choicesFile(), { ...readState<object>(choicesFile()), [host.id]: after });
}
