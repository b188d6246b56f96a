// Written by memhub; `memhub install` replaces this file. It forwards OpenCode's events to memhub.
import { bootOf, contextOf, endTurn, forgetBoot, guarded, objectionTo, outcomeOf, recallOf } from '../bridge.js';

export const Memhub = async ({ directory, client }) => {
  const session = (id) => ({ session_id: id, cwd: directory });
  const tell = (message) => void client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => {});
  const objection = guarded(
    ({ tool, sessionID }, { args }) => tool === 'bash' && objectionTo(session(sessionID), args.command),
  );
  // The event that ends a turn does not say what was said in it.
  const lastMessages = new Map();

  return {
    'experimental.chat.system.transform': guarded(async ({ sessionID }, { system }) => {
      const boot = sessionID && (await bootOf(session(sessionID), tell));
      // Some models refuse a second system message.
      if (boot) system.push([system.pop(), boot].filter(Boolean).join('\n\n'));
    }),

    'chat.message': guarded(async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      const text = await recallOf(session(sessionID), { prompt: typed.map((part) => part.text).join('\n') }, tell);
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1).id}m`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true });
    }),

    // Throwing is how a plugin blocks a tool.
    'tool.execute.before': async (call, output) => {
      const reason = await objection(call, output);
      if (reason) throw new Error(reason);
    },

    'tool.execute.after': guarded(async ({ tool, sessionID, args }, result) => {
      if (tool !== 'bash') return;
      const ran = { command: args.command, ...outcomeOf(result.metadata?.exit, result.output) };
      const warning = await contextOf({ type: 'post_exec', ...session(sessionID), ...ran });
      if (warning) result.output += `\n\n${warning}`;
    }),

    'experimental.text.complete': guarded(({ sessionID }, { text }) => void lastMessages.set(sessionID, text)),

    event: guarded(async ({ event: { type, properties } }) => {
      if (type === 'session.compacted') forgetBoot(session(properties.sessionID));
      if (type !== 'session.idle') return;
      const lastMessage = lastMessages.get(properties.sessionID);
      lastMessages.delete(properties.sessionID);
      await endTurn(session(properties.sessionID), lastMessage);
    }),
  };
};
