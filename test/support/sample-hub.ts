// A small made-up shop's memories and prompts, to have something on every page.
import { conflictUri } from '../../src/protocol/uris.ts';
import { learnFrom, PNPM, replyWith } from './lessons.ts';

const repo = 'example.com/shop';

// prettier-ignore
const NOTES = [
  ['Tests need Redis', 'The integration tests need Redis on port 6380. Start it with `docker compose up redis`, or they fail with ECONNREFUSED.', ['testing'], 'why do the integration tests fail with ECONNREFUSED on redis'],
  ['Money is kept in cents', 'Amounts are integer cents in PostgreSQL. Format them only in src/money.ts, because Stripe expects cents too.', ['convention'], 'format the amounts in cents for the invoice page'],
  ['Checkout sessions expire', 'Checkout sessions live in Redis for 30 minutes. src/checkout.ts renews them when Stripe asks for 3-D Secure.', ['payments'], 'how long do checkout sessions live in redis'],
  ['Migrations run before the deploy', 'Run Prisma migrations against PostgreSQL before the deploy: Kubernetes starts old and new pods side by side.', ['deploy'], 'should prisma migrations run before or after the deploy'],
  ['Use pnpm', 'Install packages with pnpm, never npm. The Docker build reads pnpm-lock.yaml, and Prisma generates its client there.', ['convention'], 'install the packages with npm or pnpm'],
  ['Refund webhooks arrive twice', 'Stripe retries refund webhooks, so src/webhooks.ts keeps each event id in Redis for 72 hours and skips repeats.', ['payments'], 'a customer was refunded twice, check the stripe refund webhooks'],
];
const CHATTER = ['rename this variable', 'ok, go on', 'make the button wider'];
const AGENTS = ['claude', 'codex', 'claude', 'gemini', 'codex', 'claude'];

/** Returns the newest memory, which has two versions. */
export async function fillSample({ call, save, dispatch }) {
  await save('Keep answers short, and run the tests before you commit.', {
    uri: 'core://agent',
    title: 'Standing orders',
  });
  const saved = [];
  for (const [title, text, tags] of NOTES)
    saved.push(await save(text, { title, tags, repo, project: 'shop', origin: 'codex' }));
  const { uri, text } = saved.at(-1);
  const newest = await save(text.replace('72 hours', 'four days'), { uri, repo, origin: 'claude' });

  const prompts = [...NOTES.map((note) => note[3]), ...CHATTER];
  for (const [turn, prompt] of [...prompts.toReversed(), ...prompts.toReversed()].entries()) {
    const { context } = await dispatch({ type: 'prompt', prompt, repo, agent: AGENTS[turn % AGENTS.length] });
    const [query_id, shown] = [
      context?.match(/query_id="?([\w-]+)/)?.[1],
      saved.find((memory) => context?.includes(memory.uri)),
    ];
    if (shown && turn % 2) await call('GET', `/memories/${shown.id}?query_id=${query_id}`);
  }
  await call('POST', '/rules', { action: 'deny', pattern: 'git push --force*', reason: 'Use --force-with-lease.' });
  await call('POST', '/users', { name: 'dev@example.com' });
  return newest;
}

export const RUNBOOK = `# Rolling back a deploy

Do this **before** you debug. See https://example.com/runbook, and tell \`#ops\`.

1. Find the last good release
2. Roll back to it:

\`\`\`sh
kubectl rollout undo deployment/shop --to-revision=41 --namespace production && kubectl rollout status deployment/shop
\`\`\`

| Service | Owner |
| --- | --- |
| shop | 小梅 |

> 数据库迁移不会自动回滚。`;

/** One of each thing that needs the user. */
export async function fillConcerns(api) {
  const { call, save } = api;
  await save('Skip the slow tests.', { uri: 'preferences://user', by_agent: true, origin: 'codex' });
  await learnFrom(api, 'sample', replyWith(PNPM));
  const older = await save('The staging database listens on port 5433.', { repo });
  const newer = await save('The staging database listens on port 6432.', { repo });
  const original = await save('发布安排在周一上午，需要两个人确认。', { uri: 'note://release', title: '发布安排' });
  const uri = conflictUri('0123abcd', original.uri);
  const copy = await save('发布安排在周四下午，需要两个人确认。', { uri, title: '发布安排', tags: ['发布'] });
  const stale = await save('Tax rates are in `src/tax/rates.ts`. Never round them.', { repo });
  const names = [{ id: stale.id, version: 1, name: 'src/tax/rates.ts', moved_to: 'src/billing/rates.ts' }];
  await call('POST', '/references/stale', { repo, is_default_branch: true, names });
  return { older, newer, original, copy, stale };
}
