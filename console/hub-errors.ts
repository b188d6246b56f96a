// Puts the hub's messages into Chinese, by their English. One that is not in the table stays as it is.
import { HUB_ERRORS } from './chinese/hub-errors.ts';

const BLANK = /\{(\w+)\}/g;

const TEMPLATES = Object.entries(HUB_ERRORS).map(([english, chinese]) => ({
  pattern: new RegExp(`^${english.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(BLANK, '(?<$1>.+?)')}$`),
  chinese,
}));

export function inChinese(message: string): string {
  // What is wrong with fields comes as "name: is empty; role: is missing".
  const faults = message.split(/; (?=[\w.]+: )/).map((fault) => /^([\w.]+): (.+)$/.exec(fault));
  if (!faults.every((fault) => fault !== null)) return translate(message);
  return faults.map(([, field, fault]) => `${field}：${translate(fault!)}`).join('；');
}

function translate(text: string): string {
  for (const { pattern, chinese } of TEMPLATES) {
    const found = pattern.exec(text);
    if (found) return chinese.replace(BLANK, (_, name: string) => found.groups![name]!);
  }
  return text;
}
