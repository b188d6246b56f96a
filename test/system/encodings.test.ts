import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDocumentFile, reasonToSkipPath } from '../../src/client/ingest/read-file.ts';
import { decodeText, decodeUnicode, textUnlessBinary } from '../../src/system/encodings.ts';
import { holds } from '../support/properties.ts';

// prettier-ignore
test.each([
  ['cp1252', '{"text":"Le café ouvre à huit heures.","title":"Café hours"}', 'eyJ0ZXh0IjoiTGUgY2Fm6SBvdXZyZSDgIGh1aXQgaGV1cmVzLiIsInRpdGxlIjoiQ2Fm6SBob3VycyJ9'],
  ['cp1252', "café", 'Y2Fm6Q=='],
  ['cp1252', "Le café ouvre à huit heures.", 'TGUgY2Fm6SBvdXZyZSDgIGh1aXQgaGV1cmVzLg=='],
  ['cp1252', "Don’t push “main” – it costs €5", 'RG9uknQgcHVzaCCTbWFpbpQgliBpdCBjb3N0cyCANQ=='],
  ['gbk', "退款", 'zcu/7g=='],
  ['gbk', "用 pnpm 安装依赖", '08MgcG5wbSCwstew0sDAtQ=='],
  ['gbk', "const total = sum(items); // 计数器\nreturn format(total, locale);\n", 'Y29uc3QgdG90YWwgPSBzdW0oaXRlbXMpOyAvLyC8xsr9xvcKcmV0dXJuIGZvcm1hdCh0b3RhbCwgbG9jYWxlKTsK'],
  ['big5', "資料庫遷移", 'uOquxq53vkWyvg=='],
  ['shift_jis', "本番環境へのデプロイ", 'lnuU1IrCi6uC1oLMg2aDdoONg0M='],
  ['euc_jp', "本番環境へのデプロイ", 'y9zI1rTEtq2k2KTOpcel16XtpaQ='],
  ['euc_kr', "배포는 화요일에만 합니다.", 'uejG97TCIMitv+TAz7+huLggx9W0z7TZLg=='],
  ['cp1251', "Миграции", 'zOjj8OD26Og='],
  ['cp1250', "Nasazení probíhá v úterý večer, příliš pozdě.", 'TmFzYXplbu0gcHJvYu1o4SB2IPp0ZXL9IHZl6GVyLCBw+O1saZogcG96ZOwu'],
  ['utf-16-le', "# 部署\r\n\r\n只在周二发布。\r\n", 'IwAgAOiQcn8NAAoADQAKAOpTKFdoVIxO0VMDXgIwDQAKAA=='],
  ['utf-16-be', "Use pnpm", 'AFUAcwBlACAAcABuAHAAbQ=='],
  ['iso8859-15', "<meta charset=\"iso-8859-15\">5 €", 'PG1ldGEgY2hhcnNldD0iaXNvLTg4NTktMTUiPjUgpA=='],
  ['gbk', "<meta http-equiv=\"Content-Type\" content=\"text/html; charset=gb2312\">喆", 'PG1ldGEgaHR0cC1lcXVpdj0iQ29udGVudC1UeXBlIiBjb250ZW50PSJ0ZXh0L2h0bWw7IGNoYXJzZXQ9Z2IyMzEyIj6GtA=='],
  ['big5', "<meta charset=big5>測試", 'PG1ldGEgY2hhcnNldD1iaWc1PrT6uNU='],
  ['shift_jis', "<meta charset=\"Shift_JIS\">表", 'PG1ldGEgY2hhcnNldD0iU2hpZnRfSklTIj6VXA=='],
  ['euc_kr', "<meta charset=\"euc-kr\">가", 'PG1ldGEgY2hhcnNldD0iZXVjLWtyIj6woQ=='],
  ['latin1', "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><a>à</a>", 'PD94bWwgdmVyc2lvbj0iMS4wIiBlbmNvZGluZz0iSVNPLTg4NTktMSI/PjxhPuA8L2E+'],
])('%s is read: %j', (_, text, base64) => {
  expect(decodeText(Buffer.from(base64, 'base64'), 'It')).toBe(text);
});

test('Unicode is never guessed at, and a file to edit is nothing else', () => {
  holds(fc.string({ unit: 'grapheme' }), (words) => {
    const text = `a${words}`;
    for (const bytes of [Buffer.from(text), Buffer.from(`\uFEFF${text}`), Buffer.from(`\uFEFF${text}`, 'utf16le')])
      expect([decodeText(bytes, 'It'), decodeUnicode(bytes, 'It')]).toEqual([text, text]);
  });
  for (const bytes of [Buffer.from('café', 'latin1'), Buffer.from('# Rules', 'utf16le')])
    expect(() => decodeUnicode(bytes, 'It')).toThrow('neither UTF-8');
  expect(decodeText(Buffer.from('\uFEFF\uFEFF{}'), 'It')).toBe('{}');
});

test('binary data is not text', () => {
  const numbers = Int16Array.from({ length: 500 }, (_, n) => n);
  const pdf = Buffer.from('%PDF-1.4\n%\xE2\xE3\xCF\xD3\n1 0 obj', 'latin1');
  for (const bytes of [gzipSync('text'), Buffer.from(numbers.buffer), Buffer.alloc(64), pdf])
    expect(textUnlessBinary(bytes, 'It')).toBeUndefined();
});

const RANDOM = 'x9Kq2LmP7vRt4Zs8';
const isSkipped = (name, text) => Boolean(reasonToSkipPath(name) ?? readDocumentFile(name, Buffer.from(text)).skip);

test.each([
  [
    'tokens.json',
    '{"color":{"primary":{"$value":"#0055ff","$type":"color"},"colorNeutralBackground1Hover":"#eee"}}',
    false,
  ],
  ['Tokens.yaml', 'spacing:\n  small: 4px', false],
  ['auth.json', '{"title":"Sign in","forgot":"Forgot your password?"}', false],
  ['auth.yaml', 'properties:\n  access_token:\n    type: string', false],
  ['service-account.ts', 'export const roles = ["viewer"];', false],
  ['client-secret-rotation.md', '# Rotate it each year', false],
  ['id_rsa-howto.md', '# Make a key', false],
  ['guide.asc', '= Guide\n\nText', false],
  ['.env.dist', 'PORT=80', false],
  ['tokens.json', `{"github":"${RANDOM}"}`, true],
  ['tokens.json', '{"access_token":"abc"}', true],
  ['token.txt', 'hunter\n', true],
  ['auth.json', '{"http-basic":{"example.com":{"username":"me","password":"made-up-Pw-4821"}}}', true],
  ['service-account.json', '{"private_key":"-----BEGIN"}', true],
  ['key.asc', `-----BEGIN PGP MESSAGE-----\n\n${RANDOM}`, true],
  ['passwords.txt', 'bank hunter', true],
])('%s with %j is skipped: %s', (name, text, expected) => {
  expect(isSkipped(name, text)).toBe(expected);
});
