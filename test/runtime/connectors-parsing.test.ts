import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Detail } from '../../src/runtime/connectors/lark-minutes/api.ts';
import { lastJsonIn } from '../../src/runtime/connectors/lark-minutes/lark-cli.ts';
import { scheduleRetry, windowsAfter } from '../../src/runtime/connectors/lark-minutes/position.ts';
import { entriesOf, cleanMemoryText, sectionsOf, splitFrontMatter } from '../../src/agents/memory-files/markdown.ts';
import { DAY_MS } from '../../src/system/time.ts';
import { holds, textOf } from '../support/properties.ts';

const markdown = textOf(
  ['\n', '\n\n', '# ', '## ', '- ', '  - ', '```', '---\n', 'name: ', 'word ', '词 ', '"', '['],
  40,
);
const wordsIn = (text) => text.match(/word|词/g) ?? [];

test('cutting a file into sections and entries loses and doubles no word', () =>
  holds(markdown, (text) => {
    const parts = sectionsOf(text).flatMap(({ heading, body }) => [heading, ...entriesOf(body)]);
    expect(wordsIn(parts.join(' '))).toEqual(wordsIn(text));
  }));

test('line endings and trailing spaces change nothing', () =>
  holds(markdown, fc.constantFrom('\r\n', '\r', ' \t\n'), (text, ending) => {
    expect(splitFrontMatter(cleanMemoryText(text.replaceAll('\n', ending)))).toEqual(
      splitFrontMatter(cleanMemoryText(text)),
    );
  }));

test('a description is read whole, as YAML or as a model writes it', () =>
  holds(textOf(['word', ' 词', ': x', ' #1', ' "a"', " it's", ' [b', ' 1.10'], 20), fc.boolean(), (rest, isYaml) => {
    const description = `Use${rest}`;
    const field = isYaml ? stringify({ description }) : `description: ${description}\n`;
    expect(splitFrontMatter(`---\nname: 007\n${field}---\nBody`)).toEqual({ name: '007', description, body: 'Body' });
  }));

test("lark-cli's reply is found among its progress lines", () => {
  const noise = textOf(['[minutes] working\n', '{not json}\n', '\n', 'notice: {"a":1}\n'], 4);
  holds(noise, fc.jsonValue(), fc.constantFrom(0, 2), noise, (before, data, indent, after) => {
    const reply = JSON.stringify({ ok: true, data }, null, indent);
    expect(lastJsonIn(`${before}${reply}\n${after}`)).toEqual(JSON.parse(reply));
  });
});

test('an odd field does not cost a minute its other parts', () =>
  holds(fc.constantFrom('todos', 'chapters', 'keywords', 'transcript_file'), fc.jsonValue(), (field, value) => {
    const detail = Detail.parse({ minute_token: 'a', title: value, artifacts: { summary: 'Kept.', [field]: value } });
    expect(detail.artifacts.summary).toBe('Kept.');
  }));

test('windows leave no gap up to the present, and none is longer than February', () => {
  const time = fc.integer({ min: 0, max: 400 }).map((days) => days * DAY_MS * 1.01);
  holds(time, time, (synced_until, now) => {
    const windows = windowsAfter({ since: -DAY_MS, synced_until, pending: {} }, now);
    expect(windows[0].start).toBeLessThan(synced_until);
    expect(windows.map(({ end }) => end)).toEqual([...windows.slice(1).map(({ start }) => start), now]);
    for (const { start, end } of windows) expect(Math.round(end - start)).toBeLessThanOrEqual(28 * DAY_MS);
  });
});

test('the wait for a pending minute doubles, up to a day', () => {
  const waits = [];
  for (let pending; waits.length < 7; waits.push(Math.round((pending.retry_at - Date.now()) / 3_600_000)))
    pending = scheduleRetry(pending, 3_600_000);
  expect(waits).toEqual([1, 2, 4, 8, 16, 24, 24]);
});
