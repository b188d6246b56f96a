// An anchor ties a note to a file or a command, so that the agent gets the note when it touches or runs that.

export interface Anchor {
  /** Of commands: a `tool` to avoid, an `activity` such as committing, a command with a `warning`, or one with another `usage`. */
  kind: 'file' | 'tool' | 'activity' | 'warning' | 'usage';
  name: string;
  /** What an event looks up. */
  key: string;
  /** How much the note is about it, up to 100. */
  weight: number;
}

/** It says how files may be changed, or that they may not. */
const GUARD =
  /\b(?:forbidden|deprecated|frozen|vendored|(?:is|are|auto-?|code-?) ?generated|generated (?:by|code|files?|from)|regenerate[sd]?|overwritten|read-only|touched|hand-edit|by hand|manually|(?:never|not|before|after|when|whenever|avoid) (?:you )?(?:add|chang|edit|touch|modif|delet|put)\w*)\b|n['’]t (?:add|change|edit|touch|modify|delete|put)\b|(?:不[要能许准得可]|禁止|别|勿)\S{0,6}[改动删编]|生成的|自动生成|[改动](?:之?[前后]|时)|废弃/i;
/** It tells someone what to do, where other sentences describe. */
const DIRECTIVE =
  /\b(?:must|never|always|do not|ha(?:s|ve) to|avoid|should|needs?|requires?d?|ensure|make sure|remember|careful|beware|instead|prefer|keep|before|after|run)\b|n['’]t\b|必须|必須|务必|不[要能许准得可]|禁止|别|勿|一律|需要|应该|应当|记得|注意|同步|之[前后]/i;

export function isGuard(sentence: string): boolean {
  return GUARD.test(withoutCode(sentence));
}

export function isDirective(sentence: string): boolean {
  return isGuard(sentence) || DIRECTIVE.test(withoutCode(sentence));
}

function withoutCode(text: string): string {
  return text.replace(/`[^`\n]{0,300}`/g, '');
}

/** A line break ends a sentence only before a blank line or a list's item, since prose is often wrapped. */
export function sentencesOf(text: string): string[] {
  return text
    .split(
      /(?<=[.!?](?:\*\*)?)(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+(?=[^a-z])|[。！？]|\n(?=[ \t]{0,20}(?:[-*#|\n]|\d{1,3}[.)] ))/,
    )
    .filter((sentence) => /\S/.test(sentence));
}
