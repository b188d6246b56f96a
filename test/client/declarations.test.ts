import { expect, test } from 'vitest';
import { declaredIn } from '../../src/client/checkout/declarations.ts';
import { referencesIn } from '../../src/hub/text/references.ts';

test.each([
  'export default async function target(a) {',
  'export const target = (a: number) => a;',
  '  private async target<T>(a: T): Promise<T> {',
  '  async target(',
  '  target: (a) => a,',
  'export const enum target {',
  '    def self.target',
  'target: int = 3',
  'func (s *Server) target(w Writer) error {',
  'pub(crate) fn target<T>(',
  '    public static List<String> target(int a) throws IOException',
  'static char *target(const char *a) {',
  'int target(int a)',
  '#define target 3',
  'target() {',
])('`%s` declares a name', (line) => expect(declaredIn(line)).toContain('target'));

test.each([
  "import { type target } from 'library';",
  "const target = require('library');",
  '  const a = target(b);',
  '  if (target(a)) {',
  "  target('a', function () {",
  '  target(a)',
  '  return target(a)',
  '// function target() {',
  '  log("class target");',
])('`%s` only uses it', (line) => expect(declaredIn(line)).not.toContain('target'));

test.each([
  ['Call `Cart.total()` or parse_row, then flush(); 用calcTax算税', ['Cart', 'total', 'parse_row', 'flush', 'calcTax']],
  ['The class Ledger is in src/my_ledger.py, behind --dry_run', ['Ledger']],
  ['We renamed oldName to newName. `legacyFn` was removed, 删除了 goneFn', ['newName']],
  ['Never delete keepMe; cleanUp removes rows', ['keepMe', 'cleanUp']],
])('the symbols that "%s" relies on', (text, symbols) => expect(referencesIn(text).symbols).toEqual(symbols));
