const MB = 1024 * 1024;

export const LIMITS = {
  documentBytes: 5 * MB,
  requestBytes: 10 * MB,
  /** Large enough that an oversized memory gets an error reply. An overflow closes the connection. */
  mcpMessageBytes: 40 * 1024 * 1024,
  jsonDepth: 64,
  jsonValues: 300_000,
  hookPayloadBytes: 64 * MB,
  importRows: 500,
  cues: 8,
  cueChars: 200,
  tiedFiles: 50,
  /** The memory files of one working tree. A hook looks at the times of all of them. */
  gitFiles: 1000,
  gitFileBytes: 32 * 1024,
  /** Longer command output, or a longer last message, is captured only at its start and end. */
  outputChars: 8000,
  /** Longer prompts are searched by their start and end. */
  promptChars: 8000,
  loggedPromptChars: 2000,
  /** A hook sends only the start and the end of a longer prompt or shell command. */
  eventChars: 200_000,
  /** A follow-up is read with this much of the end of the agent's last message. */
  lastMessageChars: 2000,
  /** Of the files that one tool call touches, recall looks at this many. */
  eventFiles: 20,
  recalledMemories: 3,
  // Together under 9,000: Codex cuts hook output at 10,000 bytes, Claude Code at 10,000 characters.
  bootBytes: 6000,
  recallBytes: 2900,
  /** Of `bootBytes`, for the list of notes. */
  noteListBytes: 3000,
  handoffDays: 14,
  taskPromptChars: 200_000,
  taskSeconds: 24 * 60 * 60,
  /** What a task prints beyond this is dropped; the task goes on. */
  taskOutputBytes: 5 * MB,
  /** A command that prints more is taken to be in a loop, and is stopped before it fills the disk. */
  runLogBytes: 4096 * MB,
  runLogs: 200,
  allRunLogsBytes: 500 * MB,
  runLogDays: 7,
} as const;

/**
 * The limit that a JSON text exceeds, if any. Check outside JSON first: 10 MB of brackets take hundreds of MB to parse.
 */
export function exceededJsonLimit(text: string): string | undefined {
  let depth = 0;
  let values = 1;
  let isInString = false;
  for (let index = 0; index < text.length; index++) {
    const mark = text[index];
    if (mark === '"') isInString = !isInString;
    else if (isInString) index += Number(mark === '\\');
    else if (mark === ']' || mark === '}') depth--;
    else if (mark === ',' || mark === '[' || mark === '{') {
      if (++values > LIMITS.jsonValues) return `holds over ${LIMITS.jsonValues.toLocaleString('en')} values`;
      if (mark !== ',' && ++depth > LIMITS.jsonDepth) return `is nested over ${LIMITS.jsonDepth} deep`;
    }
  }
  return undefined;
}
