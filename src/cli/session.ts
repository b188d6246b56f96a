// What every command is given, made from the global options.
import { existsSync } from 'node:fs';
import type { ParsedArgs } from 'citty';
import type { HubClient } from '../client/hub-client.ts';
import { findLocalHub } from '../client/local-hub.ts';
import { drain, rejectedWritesNote } from '../client/outbox.ts';
import { resolveUserPath } from '../client/paths.ts';
import { resolveTarget, type Target, type TargetFlags } from '../client/target.ts';
import { teamFollowedBy } from '../client/team/team.ts';
import { type Caller, openWorkspace, type Workspace } from '../client/workspace.ts';
import { MemhubError } from '../protocol/errors.ts';
import { reindexingText } from '../system/store-files.ts';
import { usageError } from './parse.ts';
import { confirm, hasTerminal, messages } from './terminal.ts';

export interface CliWorkspace extends Workspace {
  /** The team's hub, if the local hub follows one and --store does not single that out. */
  teamHub?: HubClient;
  /** The hub that has the user's account: the team's, or else the one in use. */
  accountHub: HubClient;
}

export interface Session {
  caller: Caller & { flags: TargetFlags };
  json: boolean;
  /** Questions may be asked: there is a terminal, and neither --yes nor --json was given. */
  interactive: boolean;
  workspace(): Promise<CliWorkspace>;
  /** The workspace, after the outbox was drained so that a read sees the queued writes. */
  drainedWorkspace(): Promise<CliWorkspace>;
  /** Called after the command, which may itself have started the hub. */
  noteReindexing(): Promise<void>;
  /** Returns if the user agrees or gave --yes, and throws otherwise. */
  confirm(question: string, initial?: boolean): Promise<void>;
}

export async function openCliWorkspace(caller: Caller): Promise<CliWorkspace> {
  const opened = await openWorkspace(caller);
  const { hub } = opened;
  const baseUrl = caller.flags?.store ? undefined : teamFollowedBy(hub.target)?.target.url;
  const teamHub = baseUrl ? hub.withTarget(resolveTarget({ ...caller.flags, baseUrl }, {})) : undefined;
  return { ...opened, teamHub, accountHub: teamHub ?? hub };
}

export function createSession(args: ParsedArgs): Session {
  const option = (name: string): string | undefined => args[name] as string | undefined;
  const flags = { baseUrl: option('base-url'), apiKey: option('api-key'), store: option('store') };
  const caller = { cwd: currentFolder(), env: process.env, flags };
  const json = Boolean(args.json);
  const interactive = hasTerminal() && !json && !args.yes;

  let target: Target | undefined;

  async function workspace(): Promise<CliWorkspace> {
    const opened = await openCliWorkspace(caller);
    target = opened.hub.target;
    for (const warning of opened.warnings) messages.warn(warning);
    if (flags.store && !existsSync(resolveUserPath(flags.store)))
      messages.warn(`${flags.store} is a new, empty store.`);
    return opened;
  }

  return {
    caller,
    json,
    interactive,
    workspace,
    async drainedWorkspace() {
      const opened = await workspace();
      const drained = await drain(opened.hub);
      const { error, failed } = drained;
      if (failed > 0) messages.warn(rejectedWritesNote(drained));
      // Fail now, or the read would wait for the same timeout again.
      if (error?.code === 'server_unreachable' || error?.code === 'store_in_use') throw MemhubError.from(error);
      return opened;
    },
    async noteReindexing() {
      const hub = target?.kind === 'local' ? await findLocalHub(target.store).catch(() => undefined) : undefined;
      if (hub?.reindexing) messages.warn(reindexingText(hub.reindexing));
    },
    async confirm(question, initial = false) {
      if (interactive) return confirm(question, initial);
      if (!args.yes)
        throw usageError(`This needs your confirmation, and there is no terminal to ask on: ${question}`, 'Add --yes.');
    },
  };
}

function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    throw new MemhubError('file_error', 'The current folder no longer exists.', 'Change to another one.');
  }
}
