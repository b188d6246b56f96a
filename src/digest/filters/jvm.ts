// Maven, Gradle and JUnit's console.
import { byRules, HEADLINE, type Filter, type Marks, noise, PASSED } from './filter.ts';

const markLines = byRules([
  [/^(?:\[INFO\] )?(?:Download(?:ing|ed)(?: from [\w.-]+)?: |Progress \(\d+\): )/, noise('downloads')],
  [
    /^\[(?:INFO|ERROR)\] *-*$|^\[ERROR\] (?:To see the full stack trace|Re-run Maven using|For more information about)/,
    noise(),
  ],
  [/^(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed/, PASSED],
  [/^\S.* > .+ (?:PASSED|STARTED)$|^[ │|]*(?:[├└]─|[+']--) .+ (?:✔|\[OK\])$/, PASSED],
  [/^> Task :\S+(?: (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED))$/, noise('idle tasks')],
  [/^\S.* > .+ FAILED$| <<< (?:FAILURE|ERROR)!| \[X\] /, HEADLINE],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  return marks.map((mark, index) =>
    /^(?:\[INFO\] )?Running [\w.$]+$/.test(lines[index]!) && marks[index + 1] === PASSED ? PASSED : mark,
  );
}

export const jvm: Filter = {
  command: /\b(?:mvnw?|gradlew?)\b/,
  content:
    /^\[INFO\] (?:Scanning for projects|BUILD )|^> Task :|^BUILD (?:FAILED|SUCCESSFUL) in |^Test run finished after /,
  classify,
};
