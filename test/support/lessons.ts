// Past sessions, and what a model might draw from them.
export const REPO = 'example.com/acme/shop';

export const PNPM = {
  evidence: 'never use npm in this repo, it rewrites the pnpm lockfile',
  text: 'Use pnpm, never npm: npm rewrites the pnpm lockfile and breaks CI.',
  cues: ['add a dependency', 'install packages'],
  files: ['package.json'],
};
export const CACHE = {
  evidence: '商品缓存要在事务提交之后再删除',
  text: '商品缓存要在事务提交之后再删除，否则并发请求会读到旧数据。',
  cues: ['改价后页面还是旧价格'],
};
export const OPENSSL = {
  evidence: 'The build passes with NODE_OPTIONS=--openssl-legacy-provider',
  text: 'The webpack 4 build fails with ERR_OSSL_EVP_UNSUPPORTED on Node 20; set NODE_OPTIONS=--openssl-legacy-provider.',
  cues: ['the bundle crashes after the upgrade'],
};

export const turn = (asked, concluded = 'Done.') => ({
  at: '2026-03-02T10:00:00.000Z',
  entries: [
    { kind: 'asked', text: asked },
    { kind: 'concluded', text: concluded },
  ],
});

export const TURNS = [
  turn('no, never use npm in this repo,\nit rewrites the **pnpm** lockfile. commit and push'),
  turn('记住：商品缓存要在事务提交之后再删除，不然会读到旧数据'),
  turn('fix the build', 'The build passes with `NODE_OPTIONS=--openssl-legacy-provider`, since webpack 4 uses MD4.'),
];

export const replyWith = (...lessons) => JSON.stringify({ lessons });

/** `api` is a hub's, or a user's. */
export const saveSession = (api, session_id, turns = TURNS, fields = {}) =>
  api.call('POST', '/history', {
    sessions: [
      {
        agent: 'claude',
        session_id,
        repo: REPO,
        cwd: '/work/shop',
        resume: 'true',
        ended_at: '2026-03-02T11:00:00.000Z',
        files: [{ path: 'package.json', edited: true }],
        turns,
        ...fields,
      },
    ],
  });

/** Stores a session, and answers its job as a model would. */
export async function learnFrom(api, session_id, reply, turns = TURNS) {
  await saveSession(api, session_id, turns);
  const { jobs } = await api.call('POST', '/lessons/plan', { repo: REPO, session_id });
  return api.call('POST', '/lessons', { job: jobs[0], reply });
}
