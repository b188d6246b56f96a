import type { HookEvent, HookReply } from '../../protocol/recall.ts';
import type { Context } from '../context.ts';
import { boot, needsBoot } from './boot.ts';
import { recall } from './recall.ts';
import { checkCommand, listRules } from './rules.ts';

export async function dispatch(context: Context, event: HookEvent): Promise<HookReply> {
  if (event.type === 'pre_exec') return checkCommand(context, event);
  return {
    decision: 'allow',
    context: await contextFor(context, event),
    rules_digest: (await listRules(context)).digest,
  };
}

async function contextFor(context: Context, event: HookEvent): Promise<string | undefined> {
  const booted = (await needsBoot(context, event)) ? await boot(context, event) : undefined;
  const recalled = event.type === 'prompt' ? await recall(context, event, booted?.shown) : undefined;
  return [booted?.text, recalled].filter(Boolean).join('\n\n') || undefined;
}
