import { expect, test } from 'vitest';
import { newHub } from '../../support/hub.ts';

const MEMORY = 'Refund webhooks need an idempotency key';
const REPORT = 'The root cause was in the refund webhooks. Lesson learned.';

test.each([
  `<task-notification>\n<summary>${REPORT}</summary>\n</task-notification>\nRead the output file for the result.`,
  `\n<agent-message from="reviewer">${REPORT}</agent-message>`,
  `Another Claude session sent a message:\n<cross-session-message>${REPORT}</cross-session-message>`,
  `<system-reminder>${REPORT}</system-reminder>`,
  `<system-reminder>x</system-reminder>\n<task-notification>${REPORT}</task-notification>`,
  `<local-command-stdout>${REPORT}</local-command-stdout>`,
  `This session is being continued from a previous conversation that ran out of context. ${REPORT}`,
])("a host's own message gets nothing, and uses nothing up: %j", async (prompt) => {
  const { call, save, dispatch } = await newHub();
  await save(MEMORY);
  const contextFor = async (text) => (await dispatch({ type: 'prompt', session_id: 's', prompt: text })).context;

  expect(await contextFor(prompt)).toBeUndefined();
  expect((await call('POST', '/recall', { prompt })).results).toEqual([]);
  expect(await contextFor('how should I handle refund webhooks?')).toContain(MEMORY);
});

test.each([
  '<system_instruction>You work in a zeppelin.</system_instruction>\n\nhow should I handle refund webhooks?',
  'why does a <task-notification> mention refund webhooks?',
])("the user's own words still recall: %j", async (prompt) => {
  const { save, dispatch } = await newHub();
  await save(MEMORY);
  await save('The zeppelin docks at noon');
  const { context } = await dispatch({ type: 'prompt', prompt });
  expect([context.includes(MEMORY), context.includes('zeppelin')]).toEqual([true, false]);
});
