// `diff` and `diff -u`. Changed lines that look alike are still each a change.
import { byRules, DETAIL, type Filter } from './filter.ts';

export const plainDiff: Filter = {
  command: /^(?:\S*\/)?diff /,
  content: /^\+\+\+ \S.*\t\d{4}-\d\d-\d\d /,
  classify: byRules([[/^[<>+@-]|^\d+(?:,\d+)?[acd]\d/, DETAIL]]),
};
