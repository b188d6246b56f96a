// npm, pnpm, Yarn, pip, apt, Bundler and Go's modules.
import { byRules, type Filter, type Marks, MINOR, noise } from './filter.ts';

const DEPRECATIONS_SHOWN = 3;
const DEPRECATED = /^(?:npm warn|\s?WARN\s) ?deprecated /i;
const FETCHING = noise('fetching');

const markLines = byRules([
  [/^npm (?:http fetch GET [23]\d\d|http cache|timing|sill\w*) |^Progress: resolved \d+|^go: downloading /, FETCHING],
  [
    /^\s*(?:Requirement already satisfied: |(?:Downloading|Using cached) \S+\.(?:whl|metadata|tar\.gz|zip)\b|[━╸╺ ]{10,} ?[\d.]+\/)/,
    FETCHING,
  ],
  [
    /^\s*(?:Installing build dependencies|Getting requirements|Preparing metadata).*(?:started|'done'|\.\.\. done)$/,
    FETCHING,
  ],
  [
    /^(?:Get|Hit):\d+ |^(?:Selecting previously unselected package|Preparing to unpack|Unpacking \S+ \(|\(Reading database )/,
    FETCHING,
  ],
  [/^(?:Fetching|Using) [\w-]+ \d[\w.]*$/, FETCHING],
]);

function classify(lines: string[]): Marks {
  const marks = markLines(lines);
  let deprecations = 0;
  for (const [index, line] of lines.entries()) {
    const isOrdinary = DEPRECATED.test(line) && !/secur|vulnerab|CVE-/i.test(line);
    if (isOrdinary) marks[index] = ++deprecations > DEPRECATIONS_SHOWN ? noise('more deprecated packages') : MINOR;
    // The last package that pip names before it fails is the one that it failed on.
    if (
      line.startsWith('Collecting ') &&
      lines.slice(index + 1, index + 4).some((next) => next.startsWith('Collecting '))
    )
      marks[index] = FETCHING;
  }
  return marks;
}

export const packageManagers: Filter = {
  command: /\b(?:p?npm|yarn|pip3?|apt(?:-get)?|bundle)\b/,
  content:
    /^npm (?:warn|http|error|ERR!) |^Progress: resolved |^Collecting \S+|^Requirement already |^Reading package lists|^go: downloading /i,
  classify,
};
