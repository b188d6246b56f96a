import { execFile } from 'node:child_process';

const [PROGRAM, ...ARGS] = ['{{command}}'];
const MAX_SESSIONS = 200;
const MESSAGE_CHARS = 20_000;
const FAILURE_CHARS = 200_000;
const boots = new Map();

/** memhub's answer to an event. It never fails: with memhub broken or gone, the answer is empty. */
export function send(event) {
  return new Promise((done) => {
    const options = { timeout: 10_000, killSignal: 'SIGKILL', windowsHide: true };
    const child = execFile(PROGRAM, ARGS, options, (_, output) => done(output));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
  })
    .then((output) => ({ ...JSON.parse(output) }))
    .catch(() => ({}));
}

/** A session's boot text, for a host that needs it with every request. `tell(text, level)` shows the user a message. */
export function bootOf(session, tell) {
  if (!boots.has(session.session_id)) {
    if (boots.size >= MAX_SESSIONS) boots.delete(boots.keys().next().value);
    boots.set(session.session_id, contextOf({ type: 'session_start', ...session }, tell));
  }
  return boots.get(session.session_id);
}

/** What is remembered about a prompt. Boot comes first, since it decides what counts as shown already. */
export async function recallOf(session, fields, tell) {
  // The hub may have been away the last time.
  if (!(await boots.get(session.session_id))) forgetBoot(session);
  await bootOf(session, tell);
  return contextOf({ type: 'prompt', ...session, ...fields }, tell);
}

export function forgetBoot(session) {
  boots.delete(session.session_id);
}

export async function contextOf(event, tell) {
  const { context, notice, recalled } = await send(event);
  if (notice && tell) await guarded(tell)(notice, 'warning');
  if (recalled && tell) await guarded(tell)(recalled, 'info');
  return context;
}

/** Why a command must not run, if a rule says so. */
export async function objectionTo(session, command) {
  const { decision, reason } = await send({ type: 'pre_exec', ...session, command });
  return decision === 'deny' ? reason || 'Blocked by a memhub rule.' : undefined;
}

/** The event for a finished command. `output_file` has the whole of an output that the host cut. */
export function commandEvent(command, exit_code, output, output_file) {
  // A command that exits 0 can still end with an error, as in `npm test | tail`.
  const kept = exit_code === 0 ? output?.slice?.(-MESSAGE_CHARS) : clipped(output, FAILURE_CHARS);
  return { type: 'post_exec', command, exit_code, output: kept, output_file };
}

/** The event for a call of a tool that reads or edits files, if it is one. The files' text is left out. */
export function fileEvent(tool, args) {
  if (!/^(read|write|edit|multiedit|patch|apply_patch|str_replace_editor)$/.test(tool)) return undefined;
  const access = tool === 'read' || args.command === 'view' ? 'read' : 'edit';
  const patch = (args.patchText ?? args.input)?.match?.(/^\*\*\* .*/gm)?.join('\n');
  return { type: 'file', access, files: [args.path ?? args.filePath ?? args.file_path], patch };
}

export async function endTurn(session, lastMessage) {
  await send({ type: 'stop', ...session, output: clipped(lastMessage, MESSAGE_CHARS) });
}

/** The text in a message's content, without its thoughts and tool calls. */
export function textOf(content) {
  if (!Array.isArray(content)) return content;
  return content.flatMap((block) => (block?.type === 'text' ? block.text : [])).join('\n');
}

/** The agent's answer, if the conversation ends with one. OpenClaw puts records of its own after it. */
export function answerIn(messages) {
  const last = messages?.findLast((message) => message.role !== 'custom');
  return last?.role === 'assistant' ? textOf(last.content) : undefined;
}

function clipped(text, maxChars) {
  if (typeof text !== 'string') return undefined;
  return text.length <= maxChars ? text : `${text.slice(0, maxChars / 2)}\n${text.slice(1 - maxChars / 2)}`;
}

/** Hosts end the turn, or block the tool, when a handler throws. */
export function guarded(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}
