import { join, resolve } from 'pathe';
import { NETWORK_VARIABLES } from '../../client/program.ts';
import { TARGET_VARIABLES } from '../../client/target.ts';
import { inFile } from '../../system/config-files/splice.ts';
import { getToml } from '../../system/config-files/toml.ts';
import { claudeDialect, COMMON_EVENTS, hookEdits, ignoredFile } from '../claude-dialect.ts';
import { askCodexAboutHooks } from '../codex-app-server.ts';
import { mcpCommand } from '../commands.ts';
import { type Edit, leftover, markedBlock, ownFile } from '../edits.ts';
import { POLICY, SKILL_FILE } from '../guidance.ts';
import type { Host, Machine, Obstacle } from '../host.ts';
import { tomlMcpEntry } from '../mcp-entry.ts';

/** Codex gives an MCP server only the variables that it names. */
const MCP_VARIABLES = ['MEMHUB_HOME', ...TARGET_VARIABLES, 'MEMHUB_PROJECT', 'MEMHUB_AGENT_ID', ...NETWORK_VARIABLES];

const folder = ({ env, home }: Machine): string => resolve(env.CODEX_HOME || join(home, '.codex'));
const configFile = (machine: Machine): string => join(folder(machine), 'config.toml');
const hooksFile = (machine: Machine): string => join(folder(machine), 'hooks.json');

/** Codex reads AGENTS.override.md in place of AGENTS.md, unless it is empty. */
function policyEdits(machine: Machine): Edit[] {
  const [usual, override] = ['AGENTS.md', 'AGENTS.override.md'].map((name) =>
    markedBlock(join(folder(machine), name), POLICY),
  ) as [Edit, Edit];
  return [usual, machine.read(override.file).trim() ? override : leftover(override)];
}

function disabledFeature(machine: Machine): Obstacle[] {
  const file = configFile(machine);
  const features = inFile(file, () => getToml(machine.read(file), ['features'])) as Record<string, unknown> | undefined;
  const flag = features?.hooks === undefined ? 'codex_hooks' : 'hooks';
  if (features?.[flag] !== false) return [];
  return [
    {
      reason: 'codex_hooks_feature_disabled',
      message: `${file} turns hooks off.`,
      fix: `Remove "${flag} = false" from [features] there.`,
    },
  ];
}

export const codex: Host = {
  id: 'codex',
  name: 'Codex',
  aliases: [],
  program: 'codex',
  folder,
  dialect: claudeDialect,
  activation: "Start `codex`, trust memhub's hooks when it asks (or with /hooks), and send a prompt.",
  afterRemoval: "Codex ties trust to position, so it may ask again about hooks that were listed after memhub's.",
  ask: askCodexAboutHooks,

  edits: (machine) => ({
    hook: hookEdits(hooksFile(machine), machine, { host: 'codex', events: COMMON_EVENTS, shellMatcher: 'Bash' }).map(
      (edit) => ({
        ...edit,
        forbidsBom: true,
      }),
    ),
    mcp: [
      tomlMcpEntry(configFile(machine), ['mcp_servers', 'memhub'], { ...mcpCommand(machine), env_vars: MCP_VARIABLES }),
    ],
    skill: [ownFile(join(machine.home, '.agents/skills/memhub/SKILL.md'), SKILL_FILE)],
    policy: policyEdits(machine),
  }),

  obstacles: (machine) => [
    ...disabledFeature(machine),
    ...ignoredFile(
      hooksFile(machine),
      machine.read(hooksFile(machine)),
      ({ hooks = {}, description: _, ...others }) => {
        const [unknownKey] = Object.keys(others);
        if (unknownKey) return `Codex rejects the top-level key "${unknownKey}"`;
        const handlers = Object.values(hooks)
          .flat()
          .flatMap((group) => group?.hooks ?? []);
        return handlers.some((handler) => handler?.type === 'http') && 'Codex rejects handlers of the type "http"';
      },
    ),
  ],
};
