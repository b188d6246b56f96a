// Which names a line of code declares, in the common languages. A name that the code only used is a library's.
const NAME = String.raw`([A-Za-z_$][\w$]*)`;
const KEYWORD =
  'function\\*?|def|defp|defmodule|fn|func|fun|sub|class|struct|interface|enum|trait|protocol|actor|object|record|module|' +
  'namespace|type|typealias|const|let|var|val|static|readonly|macro_rules!|#\\s*define';

const DECLARATIONS = [
  // With a keyword, and perhaps Go's receiver or Ruby's `self.`.
  String.raw`(?<![\w$.])(?:${KEYWORD})\s+(?:\([^()]*\)\s*|self\.|mut\s+)?(?!(?:${KEYWORD})\s)${NAME}`,
  // A variable at the margin, and a constant or an enum's member anywhere.
  String.raw`^(?:export\s+|(?:module\.)?exports\.)?${NAME}\s*(?::[^=]+)?(?:=(?!=)|<-)`,
  String.raw`(?:^|\s)([A-Z][A-Z\d]*_[A-Z\d_]+)\s*(?::[^=]+)?=\s`,
  // A method, a C or shell function: its parameters lead to a body.
  String.raw`^\s*(?:[\w$<>[\],.*&:?@]+\s+){0,6}[*&]?(?:\w+::)?${NAME}\s*(?:<[^()]*>)?\([^()'"]*\)\s*(?::[^=;()]+|throws [\w, ]+|const|async)?\s*\{`,
  String.raw`^\s*(?:public|private|protected|internal)\s+(?:[\w<>[\],.?]+\s+){0,5}${NAME}\s*[({=;<]`,
  String.raw`^\s*async\s+${NAME}\s*[(<]`,
  // C's, with the brace on the next line.
  String.raw`^(?:[\w:*]+ ){1,4}\*?${NAME}\([^()'"]*\)$`,
  // A property that holds a function.
  String.raw`^\s*${NAME}\s*[:=]\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>)`,
].map((pattern) => new RegExp(pattern, 'g'));

const IMPORT = /^\s*(?:import|from|use|using|declare|extern)\s|\b(?:require|import)\(/;
const CONTROL = /^\s*(?:\}\s*)?(?:if|else|for|while|switch|guard|return|match|when|catch|try|await|new)\b/;
const MAX_LINE_CHARS = 400;

export function isComment(line: string): boolean {
  return /^\s*(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|#|$)|--\s|<!--)/.test(line);
}

export function declaredIn(line: string): string[] {
  if (line.length > MAX_LINE_CHARS || isComment(line) || IMPORT.test(line) || CONTROL.test(line)) return [];
  const code = line.replace(/(["'`]).*?\1/g, '""');
  return DECLARATIONS.flatMap((pattern) => [...code.matchAll(pattern)].map((match) => match[1]!));
}
