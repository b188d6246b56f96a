// A few past sessions of one shop, as a client would send them.
export const SHOP = { repo: 'example.com/acme/shop', branch: 'main' };
export const daysBack = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

export const turn = (asked, concluded, ...between) => ({
  at: daysBack(3),
  entries: [{ kind: 'asked', text: asked }, ...between, { kind: 'concluded', text: concluded }],
});

export function session(session_id, turns, { at = daysBack(3), ...fields } = {}) {
  const resume = `claude --resume ${session_id}`;
  const dated = turns.map((each) => ({ ...each, at }));
  return { agent: 'claude', session_id, ...SHOP, cwd: '/code/shop', resume, ended_at: at, turns: dated, ...fields };
}

export const DUPLICATE_REFUNDS = 'why did we get duplicate refunds from the payment webhook?';
export const LOCKED = {
  kind: 'fixed',
  command: 'npm test',
  error: 'store.ts:41:7: SqliteError: database is locked',
  remedy: '`npm test -- --maxWorkers=1` worked instead.',
};

export const SESSIONS = [
  session(
    'refunds-1',
    [
      turn(
        'Customers get duplicate refunds. Look at the payment webhook.',
        'The duplicate refunds came from the payment webhook: the provider retries for three days, and we had no idempotency key. The handler now stores the event id.',
        { kind: 'planned', text: 'Store each webhook event id, and skip a refund that was already made.' },
      ),
    ],
    { files: [{ path: 'src/billing/refund_hook.ts', edited: true }] },
  ),
  session(
    'images-1',
    [turn('Thumbnails are blurry on retina screens.', 'Thumbnails are now rendered at a higher density.', LOCKED)],
    {
      agent: 'codex',
      at: daysBack(1),
      files: [{ path: 'src/media/resize.ts', edited: true }],
    },
  ),
  session('search-1', [turn('商品搜索很慢，帮我看看', '商品搜索慢是因为缺少索引，已经给名称字段加了三元组索引。')], {
    at: daysBack(40),
  }),
  session(
    'mail-1',
    [turn('Move the newsletter to a queue.', 'The newsletter is sent by a worker, fifty recipients at a time.')],
    { at: daysBack(20) },
  ),
  session(
    'login-1',
    [turn('Sessions expire too early on Safari.', 'Safari dropped the cookie, which lacked SameSite.')],
    { at: daysBack(21) },
  ),
];
