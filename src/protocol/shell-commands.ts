import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { oneLine } from './text.ts';

const MAX_NESTING = 8;
const MAX_WRITTEN_CHARS = 2000;
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh', 'fish', 'su']);

/** Programs that run their arguments, each with its flags that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ['sudo', ['-u', '-g', '-h', '-p', '-C', '-D', '-R', '-T', '-U', '--user', '--group', '--chdir']],
  ['doas', ['-u', '-C']],
  ['env', ['-u', '-C', '--unset', '--chdir']],
  ['timeout', ['-k', '-s', '--kill-after', '--signal']],
  ['nice', ['-n']],
  ['xargs', ['-I', '-n', '-P', '-L', '-d', '-a', '-E', '-s']],
  ['exec', ['-a']],
  ['time', ['-f', '-o']],
  ['command', []],
  ['npx', ['-p', '--package']],
  ['nohup', []],
  ['setsid', []],
  ['stdbuf', ['-i', '-o', '-e']],
]);
const GIT_VALUE_FLAGS = ['-C', '-c', '--git-dir', '--work-tree'];
const MEMHUB_VALUE_FLAGS = ['--store', '--base-url', '--api-key', '--api-token'];

export interface ShellCommand {
  text: string;
  /** A pipeline, a list or a command with redirections, as it was written. */
  hasOperator: boolean;
  /** The program and its arguments; with an operator, the files that it redirects. */
  words: string[];
}

/** Texts to parse, each with how deeply it is nested. `eval $(eval …)` reaches one text in many ways. */
type Scripts = Map<string, number>;

/** The commands that a line would run, each as its words joined by spaces, with wrappers and without. */
export function commandsIn(line: string): ShellCommand[] {
  const [found, scripts] = [[] as ShellCommand[][], new Map([[line, 0]])];
  for (const [script, depth] of scripts) found.push(commandsOfScript(script, depth, scripts));
  return found.flat();
}

function commandsOfScript(line: string, depth: number, scripts: Scripts): ShellCommand[] {
  const found: ShellCommand[] = [];
  const pending: SyntaxNode[] = [parse(withoutDeepNesting(line))];
  for (const node of pending) {
    if (node.type === 'Command' && node.name) {
      const args = node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text));
      for (const command of unwrap([node.name.value, ...args], depth, scripts)) found.push(command);
    }
    const hasOperator =
      node.type === 'Pipeline' || node.type === 'AndOr' || (node.type === 'Command' && node.redirects.length > 0);
    if (hasOperator)
      found.push({
        text: oneLine(line.slice(node.pos, Math.min(node.end, node.pos + MAX_WRITTEN_CHARS))),
        hasOperator,
        words:
          node.type === 'Command'
            ? node.redirects.flatMap((each) => (each.type === 'Redirect' && each.target?.value) || [])
            : [],
      });
    forEachChild(node, (child) => void pending.push(child));
  }
  return found;
}

/** The parser reads the rest of the line again for each open bracket, which for thousands of them takes seconds. */
function withoutDeepNesting(line: string): string {
  return flattened(flattened(line, /[()]/g, ')'), /\$\{|\}/g, '}');
}

function flattened(line: string, brackets: RegExp, closing: string): string {
  let open = 0;
  return line.replace(brackets, (bracket) => {
    const level = bracket === closing ? open : ++open;
    if (bracket === closing && open > 0) open--;
    return level > MAX_NESTING ? ' '.repeat(bracket.length) : bracket;
  });
}

function unwrap(words: string[], depth: number, scripts: Scripts): ShellCommand[] {
  const [path = '', ...args] = words;
  const program = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1).replace(/\.(exe|cmd)$/i, '');
  const forms = [...new Set([path, program])].map((name): ShellCommand => ({
    text: oneLine([name, ...args].join(' ')),
    hasOperator: false,
    words: [name, ...args],
  }));
  if (depth >= MAX_NESTING) return forms;
  const [script, wrapped] = [scriptOf(program, args), wrappedBy(program, args)];
  if (script && !scripts.has(script)) scripts.set(script, depth + 1);
  return wrapped ? forms.concat(unwrap(wrapped, depth + 1, scripts)) : forms;
}

function scriptOf(program: string, args: string[]): string | undefined {
  if (program === 'eval') return args.join(' ');
  const flag = SHELLS.has(program) ? args.findIndex((arg) => /^-[a-z]{0,9}c[a-z]{0,9}$/.test(arg)) : -1;
  return flag < 0 ? undefined : afterFlags(args.slice(flag + 1), [])[0];
}

function wrappedBy(program: string, args: string[]): string[] | undefined {
  if (program === 'git') return args[0]?.startsWith('-') ? ['git', ...afterFlags(args, GIT_VALUE_FLAGS)] : undefined;
  if (program === 'memhub') {
    const [subcommand, ...child] = afterFlags(args, MEMHUB_VALUE_FLAGS);
    return subcommand === 'run' ? afterFlags(child, MEMHUB_VALUE_FLAGS) : undefined;
  }
  const valueFlags = WRAPPERS.get(program);
  if (!valueFlags || (program === 'command' && /^-[vV]$/.test(args[0] ?? ''))) return undefined;
  return afterFlags(args, valueFlags).slice(program === 'timeout' ? 1 : 0);
}

/** Skips leading flags and NAME=value words. */
function afterFlags(args: string[], valueFlags: string[]): string[] {
  let index = 0;
  while (/^-|^\w+=/.test(args[index] ?? '')) index += valueFlags.includes(args[index] ?? '') ? 2 : 1;
  return args.slice(index);
}
