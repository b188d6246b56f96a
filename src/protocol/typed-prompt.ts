// Tells the user's own words from what a host sends in their name.

/** Each begins a message that is the host's from start to end. */
const HOST_MESSAGE = new RegExp(
  [
    /<(?:task-notification|(?:agent|cross-session|teammate)-message|subagent_notification|turn_aborted)[\s>]/,
    /Another Claude session sent a message:/,
    /\[Request interrupted by user[^\]]{0,40}\]\s*$/,
    /This session is being continued from a previous conversation/,
  ]
    .map(({ source }) => `^${source}`)
    .join('|'),
);
/** A block that a host puts before the user's own words. */
const PREAMBLE = /^<(system[-_](?:reminder|instruction)|local-command-\w+|environment_context)>/;

/** Undefined if the user typed none of it. */
export function typedPartOf(prompt: string): string | undefined {
  let rest = prompt.trimStart();
  let hadPreamble = false;
  for (let tag = PREAMBLE.exec(rest); tag; tag = PREAMBLE.exec(rest)) {
    const close = `</${tag[1]}>`;
    const end = rest.indexOf(close);
    if (end < 0) break;
    [rest, hadPreamble] = [rest.slice(end + close.length).trimStart(), true];
  }
  if (HOST_MESSAGE.test(rest)) return undefined;
  return hadPreamble ? rest || undefined : prompt;
}
