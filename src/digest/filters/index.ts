import { binary } from './binary.ts';
import { buildTools } from './build-tools.ts';
import { diagnostics } from './diagnostics.ts';
import type { Filter } from './filter.ts';
import { gitDiff } from './git-diff.ts';
import { gitLog } from './git-log.ts';
import { gitStatus } from './git-status.ts';
import { goJson } from './go-json.ts';
import { goTests } from './go-tests.ts';
import { jsTests } from './js-tests.ts';
import { jsonLogs } from './json-logs.ts';
import { jvm } from './jvm.ts';
import { packageManagers } from './package-managers.ts';
import { plainDiff } from './plain-diff.ts';
import { pythonTests } from './python-tests.ts';
import { rust } from './rust.ts';
import { stackFrames } from './stack-frames.ts';
import { tap } from './tap.ts';
import { textLogs } from './text-logs.ts';

/**
 * The first filter that marks a line wins. Git's come early, since a diff or a commit message can quote any other tool.
 */
export const FILTERS: Filter[] = [
  binary,
  gitDiff,
  gitLog,
  gitStatus,
  plainDiff,
  stackFrames,
  tap,
  jsTests,
  pythonTests,
  goTests,
  goJson,
  rust,
  diagnostics,
  jvm,
  buildTools,
  packageManagers,
  jsonLogs,
  textLogs,
];
