// Tools that do one job. A note that chooses one of them bears on a command that runs another.
import type { Anchor } from './anchor.ts';

const FAMILIES = [
  ['npm', 'pnpm', 'yarn', 'bun'],
  ['npx', 'pnpx', 'bunx'],
  ['pip', 'uv', 'poetry', 'pipenv', 'pdm', 'conda'],
  ['jest', 'vitest', 'mocha'],
  ['eslint', 'biome', 'oxlint'],
  ['prettier', 'biome', 'oxfmt', 'dprint'],
  ['black', 'ruff'],
  ['flake8', 'pylint', 'ruff'],
  ['gofmt', 'gofumpt'],
  ['docker', 'podman'],
  ['terraform', 'tofu'],
  ['mvn', 'mvnw'],
  ['gradle', 'gradlew'],
];
const TOOLS = [...new Set(FAMILIES.flat())].join('|');
const TOOL = new RegExp(`(?<![\\w.@-])(?:${TOOLS})(?![\\w:@-]|\\.\\w)`, 'gi');
const QUOTE = '[\\s`*"\']{0,6}(?:\\./)?';
/** Before a tool's name, or before a list that it is in. */
const REJECTS = new RegExp(
  `(?:\\b(?:not|never|no|avoid|instead of|rather than|over|from|dropped|replaces?|replaced|without|no longer)\\b|n['’]t\\b|不[要能许准得再]?|别|勿|禁止|禁用|而非|不是|从|代替|取代|替代)` +
    `(?: (?:use|using|run|with|bare|plain))?(?:使用|用)?(?:${QUOTE}[\\w.]+(?: install)?${QUOTE}(?:[,/、]|n?or\\b|and\\b|或者?|和)){0,4}${QUOTE}$`,
  'i',
);
const CHOOSES = new RegExp(
  `(?:\\b(?:us(?:e[sd]?|ing)|prefers?|only|always|with|via|through|manager(?: is)?:?|(?:switched|moved|migrated)(?: \\S+){0,2} to|is an?)|用|管理器?[是为：:]?|换成|改为|迁移到|通过)${QUOTE}$`,
  'i',
);
const IS_CHOSEN =
  /^[\s`*]{0,4}(?:only\b|workspaces?\b|monorepo\b|is (?:the|our|required|mandatory)\b|(?:来|进行)?(?:管理|安装))/i;
const SUBCOMMAND =
  /^ (?:install|add|remove|run|test|build|dev|start|exec|ci|publish|update|upgrade|sync|pip|check|format|apply|plan|destroy|compose|system|push|-)/;
const CONTEXT_CHARS = 80;
const WEIGHTS = { rejected: 95, passedOver: 70 };

/** Such a call changes nothing in the project, so any tool of the family will do. */
const ONLY_ASKS =
  /^(?:-g|--global|-v|-V|--version|--help|view|info|show|search|whoami|login|ls|list|config|pack|publish)$/;

export function rivalAnchorsOf(sentences: string[]): Anchor[] {
  const [rejected, chosen, recommended] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const sentence of sentences)
    for (const { 0: written, index } of sentence.matchAll(TOOL)) {
      const tool = written.toLowerCase();
      const [before, after] = [
        sentence.slice(Math.max(0, index - CONTEXT_CHARS), index),
        sentence.slice(index + tool.length, index + CONTEXT_CHARS),
      ];
      // "Not `bun test`" is about one command, and not about the tool.
      const isCommand = SUBCOMMAND.test(after) && !/^ (?:install|add)\b/.test(after);
      const isRejected = REJECTS.test(before);
      if (isRejected && !isCommand) rejected.add(tool);
      if (isRejected) continue;
      if (SUBCOMMAND.test(after)) recommended.add(tool);
      if ((CHOOSES.test(before) && !isCommand) || IS_CHOSEN.test(after)) chosen.add(tool);
    }
  const weights = new Map<string, number>();
  for (const tool of FAMILIES.filter((family) => family.some((each) => chosen.has(each))).flat())
    if (!recommended.has(tool) && !chosen.has(tool)) weights.set(tool, WEIGHTS.passedOver);
  for (const tool of rejected) if (!chosen.has(tool)) weights.set(tool, WEIGHTS.rejected);
  return [...weights].map(([name, weight]) => ({ kind: 'tool', name, key: `$ ${name}`, weight }));
}

export function usesTool(tool: string, [program, ...args]: string[]): boolean {
  return program === tool && !args.slice(0, 3).some((arg) => ONLY_ASKS.test(arg));
}

/** The other tools that take the same subcommands. */
export function rivalsOf(tool: string): string[] {
  return FAMILIES.find((family) => family.includes(tool))?.filter((other) => other !== tool) ?? [];
}
