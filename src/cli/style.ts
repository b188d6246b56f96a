import { colors } from 'consola/utils';
import stringWidth from 'fast-string-width';

const hasColour = process.stdout.isTTY && !process.env.NO_COLOR;

function painter(colour: keyof typeof colors): (text: string) => string {
  return hasColour ? colors[colour] : (text) => text;
}

export const bold = painter('bold');
export const dim = painter('dim');
export const accent = painter('cyan');

export const MARKS = {
  ok: painter('green')('✔'),
  warn: painter('yellow')('!'),
  fail: painter('red')('✘'),
  skip: dim('-'),
};

/** Rows with their columns lined up, counting Chinese characters as two cells. */
export function columns(rows: string[][], indent = ''): string {
  const widthOf = (cell = ''): number => stringWidth(cell);
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => widthOf(row[column]))));
  const pad = (cell: string, column: number): string => cell + ' '.repeat(widths[column]! - widthOf(cell));
  return rows.map((row) => (indent + row.map(pad).join('  ')).trimEnd()).join('\n');
}

export function indented(text: string, indent = '  '): string {
  return text.replace(/^(?=.)/gm, indent);
}

/** Joins the parts with line breaks, and skips those that are not strings. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter((part) => typeof part === 'string').join('\n');
}
