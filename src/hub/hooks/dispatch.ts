import type { HookEvent, HookReply } from '../../protocol/recall.ts';
import type { Context } from '../context.ts';
import { boot } from './boot.ts';
import { recall } from './recall.ts';
import { checkCommand, listRules } from './rules.ts';

export async function dispatch(context: Context, event: HookEvent): Promise<HookReply> {
  if (event.type === 'pre_exec') return checkCommand(context, event);
  const reply = await answer(context, event);
  return { ...reply, rules_digest: (await listRules(context)).digest };
}

async function answer(context: Context, event: HookEvent): Promise<HookReply> {
  switch (event.type) {
    case 'session_start':
      return { decision: 'allow', context: await boot(context, event) };
    case 'prompt':
      return { decision: 'allow', context: await recall(context, event) };
    default:
      return { decision: 'allow' };
  }
}
