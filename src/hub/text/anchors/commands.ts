// The commands that a note spells out: to warn of one, or to give the right way to run it.
import { uniqBy } from 'es-toolkit';
import { termsOfWord } from '../tokens.ts';
import { activitiesOf, activityAnchorsOf } from './activities.ts';
import { type Anchor, sentencesOf } from './anchor.ts';
import { rivalAnchorsOf, rivalsOf, usesTool } from './rival-tools.ts';

/** Known without backticks. None is an everyday word. */
const PROGRAMS =
  'npm|npx|pnpm|yarn|bun|deno|pip3?|uv|poetry|pytest|tox|cargo|git|gh|docker|docker-compose|podman|kubectl|helm|terraform|tofu|pulumi|' +
  'ansible-playbook|aws|gcloud|az|mvnw?|gradlew?|dotnet|rails|rake|alembic|prisma|flyway|psql|xcodebuild|flutter|bazel|cmake|tsc|' +
  'eslint|jest|vitest|playwright|systemctl|apt-get|brew|composer|rm(?= -)|go(?= (?:test|build|generate|mod|vet|get)\\b)|(?<=[Rr]un(?:ning)? |[运执]行 ?|跑 ?)make';
const COMMAND = new RegExp(
  `\`([^\`\\n]{2,200})\`|(?<![\\w/.-])((?:[A-Z][A-Z\\d_]{1,40}=\\S{1,80} ){0,3}(?:\\./)?(?:${PROGRAMS})(?![\\w-]|\\.\\w)(?: (?:--? ?)?[\\w:=./@+-]*[\\w/]){0,6})`,
  'g',
);
const VARIABLE = /^[A-Z][A-Z\d_]*=/;
const PROGRAM = /^(?:\.?\/)?(?:[\w.-]+\/)*[a-z][\w-]*(?:\.sh|\.py)?$/;
/** Their second word names a script, and so the command has three. */
const RUNNERS = /^(?:run|exec|compose|mod|pr|-m)$/;

/** What a note says of one of these alone seldom holds for all that it can do. */
const HAS_SUBCOMMANDS = /^(?:git|gh|docker|kubectl|cargo|dotnet)$/;

const WARNS_BEFORE =
  /(?:\b(?:never|not|avoid|before|after|when|whenever|instead of|rather than)\b|n['’]t\b)(?: (?:you|ever|run|running|use|using|do|doing|call|a|any|every|bare|plain)\b){0,3}[\s*(]{0,4}$|(?:不要|不能|不得|不许|别|勿|禁止|严禁|而不是)\S{0,12}? ?$/i;
const WARNS_AFTER =
  /^[\s*]{0,4}(?:(?:here|locally|also|will|can|may|always|silently|only) ){0,2}(?:(?:needs?|requires?|must|fails?|hangs?|breaks?|wipes?|deletes?|drops?|destroys?|overwrites?|takes|does(?: not|n['’]t)|is (?:not|slow|broken|forbidden|banned|flaky)|only \w+|without)\b|(?:之?[前后时]|会|需要|必须|很慢|不能))/i;
const PRESCRIBES = /\b(?:always|must|needs?|never|otherwise|or else)\b|必须|务必|一定|要[加带用]|需要|否则/i;
/** "Run the tests with …" gives the way to do it, and "use … to see more" only one way. */
const [GIVES_WAY, GIVES_PURPOSE] = [/(?:\b(?:with|use)|用) ?$/i, /^ (?:to|for|if|when)\b/];
const OPTION_NEARBY =
  /(?:\b(?:with|pass|add|set|needs?|requires?)|[加带]上?|设置)[\s`]{0,3}(--?[a-z][\w=-]*|[A-Z][A-Z\d_]+=[^\s`，。]+)/;
const WEIGHTS = { warning: 90, usage: 60 };
const MAX_COMMANDS = 20;
const CONTEXT_CHARS = 60;

export function commandAnchorsOf(text: string): Anchor[] {
  const sentences = sentencesOf(text);
  const spelt = sentences.flatMap(speltIn).slice(0, MAX_COMMANDS);
  return uniqBy(
    [...spelt, ...rivalAnchorsOf(sentences), ...activityAnchorsOf(text)],
    ({ kind, name }) => `${kind} ${name}`,
  );
}

function speltIn(sentence: string): Anchor[] {
  return [...sentence.matchAll(COMMAND)].flatMap(({ 0: whole, 1: quoted, 2: bare = '', index }) => {
    const words = quoted
      ? quoted.replace(/^\$ | ?(?:&&|[|;#<[]|\.\.\.(?<!\/\.\.\.)).*/g, '').split(' ')
      : bareWordsOf(bare);
    const [program = '', ...args] = normalised(words.filter((word) => !VARIABLE.test(word)));
    // One word in backticks is usually a name in the code.
    if (
      !PROGRAM.test(program) ||
      /^[=!<>]/.test(args[0] ?? '') ||
      (quoted && args.length === 0 && !new RegExp(`^(?:${PROGRAMS})$`).test(program))
    )
      return [];
    const end = index + (quoted ? whole.length : words.join(' ').length);
    const [before, after] = [
      sentence.slice(Math.max(0, index - CONTEXT_CHARS), index),
      sentence.slice(end, end + CONTEXT_CHARS),
    ];
    const variables = words.filter((word) => VARIABLE.test(word));
    const anchorOf = (kind: 'warning' | 'usage', parts: string[]): Anchor[] => [
      { kind, name: parts.join(' '), key: keyOf(parts.filter((part) => !VARIABLE.test(part))), weight: WEIGHTS[kind] },
    ];
    const option = OPTION_NEARBY.exec(sentence)?.[1];
    const options = [...variables, ...args.filter(isFlag), ...(option ? [option] : [])];
    if (args.length === 0 && HAS_SUBCOMMANDS.test(program) && !WARNS_BEFORE.test(before)) return [];
    const isWarned = WARNS_BEFORE.test(before) || (WARNS_AFTER.test(after) && !option);
    if (isWarned)
      return args.length > 0 || rivalsOf(program).length === 0 ? anchorOf('warning', [program, ...args]) : [];
    const head = headOf(args);
    const asRival = head.length > 0 ? rivalsOf(program).flatMap((rival) => anchorOf('usage', [rival, ...head])) : [];
    const isPrescribed =
      options.length > 0 &&
      (option || PRESCRIBES.test(sentence) || (GIVES_WAY.test(before) && !GIVES_PURPOSE.test(after)));
    return [...asRival, ...(isPrescribed ? anchorOf('usage', [program, ...head, ...options]) : [])];
  });
}

/** In prose a command ends at the first ordinary word after its subcommand. */
function bareWordsOf(run: string): string[] {
  const words = run.split(' ');
  const start = words.findIndex((word) => !VARIABLE.test(word)) + 1;
  const isSubcommand = (word: string, at: number): boolean =>
    (at === start || RUNNERS.test(words[at - 1]!)) &&
    /^[a-z]/.test(word) &&
    !WARNS_AFTER.test(word) &&
    termsOfWord(word).whole !== undefined;
  const end = words.findIndex((word, at) => at >= start && !isFlag(word) && !isSubcommand(word, at));
  return end < 0 ? words : words.slice(0, end);
}

function isFlag(word: string): boolean {
  return /^--?[a-z]/i.test(word);
}

function headOf(args: string[]): string[] {
  const length = RUNNERS.test(args[0] ?? '') ? 2 : 1;
  return args.slice(0, length).filter((arg) => /^[a-z][\w:-]*$/.test(arg));
}

/** One spelling for the ways to write a command. */
export function normalised([path = '', ...args]: string[]): string[] {
  const program = path.replace(/^.*\//, '').replace(/^(pip|python)3$/, '$1');
  if (program === 'python' && args[0] === '-m') return normalised(args.slice(1));
  if (program === 'docker-compose') return ['docker', 'compose', ...args];
  if (!/^(?:npm|pnpm|yarn)$/.test(program)) return [program, ...args];
  const [first, ...rest] = args[0] === 'run' ? args.slice(1) : args;
  return first ? [program, first === 'i' ? 'install' : first, ...rest] : [program];
}

export function keysOfCommand(words: string[]): string[] {
  return [keyOf(words.slice(0, 1)), keyOf(words), ...activitiesOf(words).map((name) => `@ ${name}`)];
}

/** With the subcommand, since many notes name git or npm. */
function keyOf(words: string[]): string {
  return ['$', ...words.filter((word) => !isFlag(word)).slice(0, 2)].join(' ');
}

/** `words` are normalised, and `line` is the whole command line, with the variables that it sets. */
export function bearsOn({ kind, name }: Anchor, words: string[], line: string): boolean {
  if (kind === 'tool') return usesTool(name, words);
  if (kind === 'activity') return activitiesOf(words).includes(name);
  const named = name.split(' ');
  const options = named.filter((word) => isFlag(word) || VARIABLE.test(word));
  const plain = named.filter((word) => !options.includes(word));
  const given = words.filter((word) => !isFlag(word));
  if (!plain.every((word, at) => (at < 2 ? given[at] === word : given.includes(word)))) return false;
  const hasOptions = options.every((option) =>
    VARIABLE.test(option)
      ? line.includes(option.replace(/=.*/, '='))
      : words.some((word) => word.split('=')[0] === option.split('=')[0]),
  );
  // A command that already does as the note says needs no note.
  return kind === 'warning' ? hasOptions : options.length === 0 || !hasOptions;
}
