import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valueInExport } from '../../src/self/path/windows.ts';
import { holds, textOf } from '../support/properties.ts';

const paths = textOf(['C:\\', '\\', ';', '"', ',', '%USERPROFILE%', '工具', '😀', ' ', '[x]', '"Path"=']);
const quoted = (text) => `"${text.replace(/["\\]/g, '\\$&')}"`;
function expandable(text) {
  const bytes = [...Buffer.from(`${text}\0`, 'utf16le')].map((byte) => byte.toString(16).padStart(2, '0'));
  return `hex(2):${bytes.join(',').replace(/.{75}/g, '$&\\\r\n  ')}`;
}
const exported = (...values) =>
  ['Windows Registry Editor Version 5.00', '', '[HKEY_CURRENT_USER\\Environment]', ...values, ''].join('\r\n');

test('Path is read back as it was stored, of either type and in any letter case', () => {
  const [forms, names] = [fc.constantFrom(quoted, expandable), fc.constantFrom('Path', 'PATH', 'path')];
  holds(paths, paths, forms, names, (path, other, form, name) => {
    const text = exported(`"OldPath"=${form(other)}`, `"${name}"=${form(path)}`, `"PathExt"=${form(other)}`);
    expect(valueInExport(text, 'Path')).toBe(path);
  });
});

test("a subkey's Path is not the user's", () => {
  expect(valueInExport(exported('', '[HKEY_CURRENT_USER\\Environment\\Old]', '"Path"="C:"'), 'Path')).toBeUndefined();
});

test.each(['', exported('"Path"=dword:00000001'), exported('"Path"="two', 'lines"')])(
  'what is not understood never passes for an empty Path: %j',
  (text) => expect(() => valueInExport(text, 'Path')).toThrow(/registry/),
);
