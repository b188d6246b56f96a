// What a command line does, as far as its text tells.
import { commandsIn } from './shell-commands.ts';

/** Commands that only read or navigate. Their failures are not worth a memory, and running one fixes nothing. */
const READ_ONLY = new RegExp(
  '^(?:(?:ls|ll|cd|pwd|cat|head|tail|less|more|wc|echo|printf|grep|egrep|rg|ag|find|fd|tree|which|type|file|stat|du|df|ps|top|env|printenv' +
    '|date|whoami|id|sleep|true|false|test|\\[|diff|sort|uniq|cut|tr|awk|jq|nl|xargs|tee|clear|exit|realpath|dirname|basename|uname|lsof|dir|Get-\\w+|Select-\\w+)' +
    '|sed(?!.* -i)|git (?:status|diff|log|show|blame|branch|grep|ls-files|rev-parse|remote)|memhub(?! run)|\\S+ (?:--version|--help|-h)$|(?:node|npm|pnpm|yarn|bun|ruby|php|docker|gcc) -v$)(?: |$)',
  'i',
);
const WRITES_FILE = /(?<![\d&])>{1,2} ?(?!&|\/dev\/null)[^\s>]/;

export function isReadOnly(command: string, alsoHarmless?: RegExp): boolean {
  const simple = commandsIn(command).filter(({ hasOperator }) => !hasOperator);
  const isHarmless = (text: string): boolean => READ_ONLY.test(text) || Boolean(alsoHarmless?.test(text));
  return !WRITES_FILE.test(command) && simple.every(({ text }) => isHarmless(text.replace(/^\S*\//, '')));
}

/** `npm test | tail` exits as tail does. In quotes an operator is only text, unless a shell is to read it. */
export function hidesFailure(command: string): boolean {
  const syntax = /\b\w*sh -\w*c /.test(command) ? command : command.replace(/'[^']*'|"[^"]*"/g, '');
  return /[^|]\|[^|]|\|\| *true|; /.test(syntax);
}
