import { execFile } from 'node:child_process';

const [PROGRAM, ...ARGS] = ['{{command}}'];
const MAX_SESSIONS = 200;
const OUTPUT_END_CHARS = 10_000;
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

/** A session's boot text, for a host that needs it with every request. `tell` gets what the user should know. */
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
  const { context, notice } = await send(event);
  if (notice && tell) await guarded(tell)(notice);
  return context;
}

/** Why a command must not run, if a rule says so. */
export async function objectionTo(session, command) {
  const { decision, reason } = await send({ type: 'pre_exec', ...session, command });
  return decision === 'deny' ? reason || 'Blocked by a memhub rule.' : undefined;
}

/** The fields that say how a command ended. Only a failure's output is of use. */
export function outcomeOf(exit_code, output) {
  return { exit_code, output: exit_code ? clipped(output) : undefined };
}

export async function endTurn(session, lastMessage) {
  await send({ type: 'stop', ...session, output: clipped(lastMessage) });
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

function clipped(text) {
  if (typeof text !== 'string') return undefined;
  if (text.length <= 2 * OUTPUT_END_CHARS) return text;
  return `${text.slice(0, OUTPUT_END_CHARS)}\n${text.slice(-OUTPUT_END_CHARS)}`;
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
