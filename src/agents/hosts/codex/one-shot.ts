// Codex has no switch for all tools, and --ignore-user-config would lose a custom provider. So each source is turned off.
import { parseJson } from '../../../system/json.ts';
import type { OneShot } from '../../host.ts';

interface Event {
  type?: string;
  item?: { type: string; text?: string };
  error?: { message: string };
  usage?: { input_tokens: number; output_tokens: number };
}

// prettier-ignore
const FEATURES = [
  'hooks', 'plugins', 'apps', 'memories', 'shell_tool', 'shell_snapshot', 'unified_exec', 'code_mode', 'code_mode_only',
  'multi_agent', 'multi_agent_v2', 'goals', 'image_generation', 'view_image', 'sleep_tool', 'tool_suggest', 'browser_use',
  'computer_use', 'request_permissions_tool', 'standalone_web_search', 'token_budget', 'unbounded_connection_retries',
];

const SETTINGS = [
  'notify=[]',
  'web_search="disabled"',
  'agents.enabled=false',
  'tools.update_plan.enabled=false',
  'tools.experimental_request_user_input.enabled=false',
  'skills.include_instructions=false',
  'include_environment_context=false',
  'include_permissions_instructions=false',
];

/** A model's entry in the catalog gives it tools that no setting takes away. */
const NO_TOOLS = {
  shell_type: 'disabled',
  apply_patch_tool_type: null,
  tool_mode: null,
  multi_agent_version: null,
  supports_search_tool: false,
  experimental_supported_tools: [],
};

export const oneShot: OneShot = {
  async args({ role, query, file }) {
    // Codex refuses a feature that it does not know.
    const known = (await query(['features', 'list'])).split('\n').map((line) => line.split(' ')[0]);
    const disabled = FEATURES.filter((name) => known.includes(name)).flatMap((name) => ['--disable', name]);
    const servers: { name: string }[] = JSON.parse(await query([...disabled, 'mcp', 'list', '--json']));
    const { models }: { models: object[] } = JSON.parse(await query([...disabled, 'debug', 'models']));
    const catalog = JSON.stringify({ models: models.map((model) => ({ ...model, ...NO_TOOLS })) });
    const settings = [
      ...SETTINGS,
      `mcp_servers={${servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`).join(',')}}`,
      `model_catalog_json=${JSON.stringify(file('models.json', catalog))}`,
      `model_instructions_file=${JSON.stringify(file('role.md', role))}`,
    ];
    const command = 'exec --json --ephemeral --skip-git-repo-check --sandbox read-only'.split(' ');
    return [...command, ...disabled, ...settings.flatMap((setting) => ['--config', setting])];
  },
  read(stdout) {
    const events = stdout.split('\n').map((line) => (parseJson(line) ?? {}) as Event);
    const end = events.findLast(({ type }) => type === 'turn.completed' || type === 'turn.failed');
    if (!end) return undefined;
    if (end.error) return { failure: end.error.message };
    const text = events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text ?? '';
    return { text, tokens: end.usage && end.usage.input_tokens + end.usage.output_tokens };
  },
};
