import {
  type CallToolResult,
  type ClientCapabilities,
  type InputRequiredResult,
  McpServer,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { realFolder } from '../client/git/layout.ts';
import { isHomeOrAbove } from '../client/paths.ts';
import { type Caller, openWorkspace } from '../client/workspace.ts';
import { describeError } from '../protocol/errors.ts';
import { VERSION } from '../protocol/version.ts';
import { lenient, refuseSwallowedMarkup } from './arguments.ts';
import { type Client, clientOf, openFolderOf } from './client.ts';
import { askForConsent, listedAnnotations } from './consent.ts';
import { KNOWLEDGE_TOOLS } from './knowledge-tools.ts';
import { MEMORY_TOOLS } from './memory-tools.ts';
import type { McpSession } from './session.ts';
import { DrainingStdio } from './stdio.ts';
import type { Tool } from './tool.ts';

const INSTRUCTIONS =
  "memhub is the user's long-term memory, shared by all of their coding agents. Call `search` before you re-derive an earlier " +
  'decision or fix. Call `memorize` for a correction, a lasting preference, a decision with its reason, or a hard-won fix. ' +
  'Call `handoff` when you stop with work unfinished.';

type AgentCaller = Caller & McpSession;

/** Resolves when stdin has closed and every call is answered. Nothing touches the hub before a tool is called. */
export function serveMcp(caller: AgentCaller): Promise<void> {
  const transport = new DrainingStdio();
  serveStdio(() => createServer(caller, transport.clientCapabilities), { transport });
  return transport.closed;
}

function createServer(caller: AgentCaller, capabilities: ClientCapabilities | undefined): McpServer {
  // A host that listened for changes would keep this process running.
  const options = { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } };
  const server = new McpServer({ name: 'memhub', version: VERSION }, options);
  for (const tool of [...MEMORY_TOOLS, ...KNOWLEDGE_TOOLS]) {
    const { name, description } = tool;
    const inputSchema = lenient(tool.input);
    const annotations = listedAnnotations(tool, capabilities);
    const _meta = tool.alwaysLoad ? { 'anthropic/alwaysLoad': true } : undefined;
    server.registerTool(name, { description, inputSchema, annotations, _meta }, async (input, context) =>
      callTool(tool, input, await inProject(caller, server), clientOf(server, context)),
    );
  }
  return server;
}

/** Desktop apps start servers in `/` or in the home folder, whichever project is open. */
async function inProject(caller: AgentCaller, server: McpServer): Promise<AgentCaller> {
  const cwd = isHomeOrAbove(realFolder(caller.cwd)) && (await openFolderOf(server));
  return cwd ? { ...caller, cwd } : caller;
}

async function callTool(
  tool: Tool,
  input: Record<string, unknown>,
  caller: AgentCaller,
  client: Client,
): Promise<CallToolResult | InputRequiredResult> {
  const asText = (value: object): CallToolResult => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
  try {
    refuseSwallowedMarkup(input, tool.input);
    const workspace = await openWorkspace(caller);
    const consent = tool.consent?.(input, workspace);
    const question = consent && askForConsent(consent, client);
    if (question) return question;
    const agent = workspace.settings.agent_id ?? client.name?.replace(/-mcp-client$/, '').slice(0, 100);
    // Every request carries the place, so no tool can forget to say who asks.
    const place = { ...workspace.place, by_agent: true, session: caller.session, session_started_at: caller.startedAt };
    return asText(await tool.run(input, { ...workspace, place }, agent ? `mcp:${agent}` : 'mcp'));
  } catch (error) {
    return { ...asText({ ok: false, error: describeError(error) }), isError: true };
  }
}
