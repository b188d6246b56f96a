// `go test -json`: every event names its test.
import { DETAIL, type Filter, type Marks, PASSED } from './filter.ts';

const EVENT = /^\{.*"Action":"(\w+)",("Package":"[^"]*","Test":"[^"]*")/;

function classify(lines: string[]): Marks {
  const events = lines.map((line) => EVENT.exec(line));
  const passed = new Set(events.flatMap((event) => (event?.[1] === 'pass' ? event[2] : [])));
  // A race or a panic is printed under whichever test is running.
  const isOwnOutput = (line: string): boolean => /"Output":"(?!=== |\s*--- PASS| +\S+_test\.go:\d+: )/.test(line);
  return events.map((event, index) =>
    !event ? undefined : !passed.has(event[2]) ? DETAIL : isOwnOutput(lines[index]!) ? undefined : PASSED,
  );
}

export const goJson: Filter = { content: EVENT, classify };
