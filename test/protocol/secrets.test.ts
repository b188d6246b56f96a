import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/protocol/secrets/mask.ts';
import { holds, textOf } from '../support/properties.ts';

// Joined here, so that no scanner takes this file for a leak.
const token = (prefix, length) => prefix + 'a1B2c3D4e5'.repeat(5).slice(0, length);

test.each([
  ['export DB_PASSWORD=%', 'made-up-Pw-4821'],
  ['password=% next', 'swordfish'],
  ['"password": "%",', 'correct horse'],
  ['password: %', 'hunter2x'],
  ['DB_PASS=%', 'swordfish'],
  ['The password is %.', 'made-up-Pw-4821'],
  ['the password for staging is %, ask ops', 'made-up-Pw-4821'],
  ['mysql --password % -h db', 'made-up-Pw-4821'],
  ['mysql -uroot -p% shop', 'swordfish'],
  ['curl -u admin:% https://example.com', 'swordfish'],
  ...[
    '**Password:** %',
    '**Password**: %',
    '| password | % |',
    '<password>%</password>',
    '数据库密码%',
    '密码(测试环境):%',
    'Uid=sa;Pwd=%;',
  ].map((template) => [template, 'madeupPw4821']),
  ...[
    'POSTGRES_PASSWORD: %',
    'PASS=%',
    'redis-cli -h cache -a %',
    'sshpass -p % ssh box',
    'docker login -u ci -p %',
  ].map((template) => [template, 'swordfish']),
  ...['Summer.Rain', 'MADEUP_PW4821', '{x9Kq2madeup'].map((secret) => ['DB_PASSWORD=%', secret]),
  ...['SECRET_KEY_BASE=%', 'STRIPE_KEY=%', 'AccountKey=%;', 'https://hooks.slack.com/services/%'].map((template) => [
    template,
    token('', 40),
  ]),
  ['aws_secret_access_key = %', '/JalrXUtnFEMI/K7MDENG/bPxRfiCYMADEUPKEY1'],
  ['the token is %', token('', 20)],
  ['密码是 %', 'made-up-Pw-4821'],
  ['数据库密码：%，别外传', 'made-up-Pw-4821'],
  ['密码为%然后重启', '88886666'],
  ['AWS_SECRET_ACCESS_KEY=%', token('w/', 38)],
  ['apiKey: "%"', token('', 20)],
  ['https://example.com/hook?token=%', token('', 20)],
  ['postgres://app:%@db:5432/shop', 'p@ss:w0rd'],
  ['redis://:%@cache', 'swordfish'],
  ['Authorization: Bearer %', token('', 24)],
  ['use % here', token('ghp_', 36)],
  ['用%调用', token('sk-ant-', 40)],
  ['%', token('mh_', 43)],
  ['% and so on', `-----${'BEGIN'} PRIVATE KEY-----\n${token('', 50)}\n${token('', 30)}`],
  ['%', `AKIA${'A1'.repeat(8)}`],
  ['%', [token('eyJ', 12), token('', 12), token('', 12)].join('.')],
  ['key:\n%\nafter', ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join('\nMIIEow\nAB+/==\n')],
])('masks %j', (template, secret) => {
  expect(maskSecrets(template.replace('%', secret))).toBe(template.replace('%', '[REDACTED]'));
});

test.each([
  'The password is stored in the vault, and the token is refreshed hourly.',
  'Set PASSWORD=$DB_PASSWORD or token: ${{ secrets.NPM_TOKEN }}',
  'const token = await getToken(); apiKey: process.env.API_KEY',
  'copy the printed secret into STRIPE_WEBHOOK_SECRET in .env.local',
  'password: string; max_tokens=4096; token=<your token>',
  'The secret is in ~/.config/app/secret.json; password hashing is argon2id',
  'token=/run/secrets/token, and the token is base64-encoded',
  'Send it as a Bearer token to git@example.com:acme/shop or https://example.com:8443/a@b',
  '密码是加密存储的，令牌是 JWT',
  'task-1234567890-abcdefghijklmnop, commit 3f786850e387550fdab836ed7e6dc881de23001b',
  `The key must start with -----${'BEGIN'} RSA PRIVATE KEY----- and have mode 600`,
  'The TLS secret is wildcard-tls-2025; use the k8s secret db-credentials-v2; the design token is color-gray-500',
  'The private key is id_ed25519, the signing key is release-2025.asc, and the access token is OAuth2-based',
  'docker run --name mysql -p3307:3306 mysql:8',
  'connect(user=user, password=password), and csrf_token=csrf_token',
  '令牌是OAuth2.0签发的，密码至少8位',
  'Branch sk-1234-fix-refund-webhook-retries',
  'http://localhost:3000?email=dev@example.com',
  'curl -u admin:$ADMIN_PW1',
  '| token | expires |',
  'mkdir -p build && mysql -p -h db',
  'the password reset link is valid 24h',
])('leaves %j alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});

test('masking twice changes nothing more, so that an export imports unchanged', () => {
  const pieces = [
    'password',
    'token',
    '密码',
    '是',
    ' is ',
    '=',
    ': ',
    ' ',
    '"',
    "'",
    'x1y2z3w4v5',
    'word',
    '://',
    'u:',
    '@h',
    'Bearer ',
    '.',
    '\n',
    token('ghp_', 36),
  ];
  holds(textOf(pieces, 12), (text) => {
    expect(maskSecrets(maskSecrets(text))).toBe(maskSecrets(text));
  });
});
