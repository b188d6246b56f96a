// What a command does, in the words of a note that never spells the command out.
import type { Anchor } from './anchor.ts';

interface Activity {
  /** Matches a command's words, joined by spaces. */
  command: RegExp;
  /** Matches a note that sets a convention for it. */
  note: RegExp;
  /** Matches a note that uses those words in another sense. */
  otherSense?: RegExp;
}

const WEIGHT = 70;

const ACTIVITIES: Record<string, Activity> = {
  commit: {
    command: /^git commit\b/,
    otherSense: /\b(?:transaction|offset)s?\b|事务|表单/i,
    note: /\bcommit (?:messages?|subjects?|titles?|prefix|format|convention|style)|conventional[ -]commit|\bcommits (?:must|should|need|use|follow|are|have)\b|\b(?:before|when|after) (?:you |every |each |any |a )?commit(?:ting)?\b|\b(?:every|each|all|sign(?:[ -]off)?(?: your)?) commits?\b|\b(?:never|not|n['’]t) commit (?:directly|to|on|without|unless)\b|(?:提交|commit ?)的?(?:信息|訊息|说明|消息|规范|格式|记录|标题)|(?:提交|commit ?)(?:代码)?之?[前时]/i,
  },
  push: {
    command: /^git push\b/,
    note: /\b(?:before|when|after) (?:you |every |each |any |a )?push(?:ing)?\b|\b(?:never|not|n['’]t|only) push\b|\bpush(?:es|ing)? (?:directly|straight|to (?:`?main|`?master))|(?:推送|push ?)(?:代码)?之?前|(?:不要|禁止|不能|别)直接 ?(?:推|push)/i,
  },
  forcePush: {
    command: /^git push\b.* (?:-f|--force\S*)(?: |$)/,
    note: /\bforce[ -]push|强制?推/i,
  },
  branch: {
    command: /^git (?:checkout -[bB]|switch (?:-[cC]|--create)|branch [^-]|worktree add)/,
    note: /\bbranch(?:es)? (?:names?|naming|prefix|(?:are|is|must be|should be) (?:named|prefixed|cut|created))|\bname (?:\w+ )?branch|\bbranch (?:off|from)\b|分支(?:命名|名)|新建分支/i,
  },
  pullRequest: {
    command: /^(?:gh pr|glab mr) create\b/,
    note: /\b(?:PR|MR|pull request|merge request)s? (?:titles?|descriptions?|body|templates?|should|must|needs?|targets?|go)\b|\b(?:before|when) (?:you )?(?:opening|creating|open|create|submitting) (?:an? |the )?(?:PR|MR|pull request)|(?:PR|MR|合并请求) ?的?(?:标题|描述|必须|需要)|提 ?(?:PR|MR) ?之?[前时]/i,
  },
  merge: {
    command: /^(?:git merge|(?:gh pr|glab mr) merge)(?: |$)/,
    note: /\bsquash[ -]merg|\bmerge commits?\b|\b(?:before|when) merging (?:an? |the )?(?:PR|pull|branch|to|into)|\brebase,? (?:not|never|instead of) merg|合并(?:分支|代码)之?[前时]/i,
  },
  release: {
    command:
      /^(?:(?:npm|pnpm|yarn|bun|cargo|uv|poetry) publish|twine upload|gh release create|git tag (?:-[as] )?v?\d)/,
    note: /\b(?:before|when) (?:you |a |each |every |cutting a )?(?:releas|publish|tagging)|\breleases (?:must|are|go|need)\b|(?:发版|发布)之?[前时]/i,
  },
  dependency: {
    command:
      /^(?:(?:npm|pnpm|yarn|bun|uv|poetry|cargo) add|(?:npm|pnpm|pip) (?:install|i)|go get)(?: -[^r ]\S*)* [^-. ]/,
    note: /\badd(?:ing)? (?:an? |any )?(?:\w+ )?dependenc|\bnew dependenc|\bpin (?:exact|all|every|dependenc)|(?:新增|添加|引入)(?:新的?)?依赖/i,
  },
  test: {
    command:
      /^(?:(?:npm|pnpm|yarn|bun)(?: run)? test|(?:go|cargo|make|mvnw?|gradlew?|dotnet|mix) test|pytest|jest|vitest|rspec)\b/,
    note: /\bbefore running (?:the )?(?:\w+ )?tests|\b(?:tests|test suite) (?:needs?|requires?|hangs?|only pass(?:es)?|must (?:be )?run with)\b|(?:跑|运行|执行)\S{0,2}测试之?前|测试(?:需要|依赖)/i,
  },
};

export function activityAnchorsOf(text: string): Anchor[] {
  return Object.entries(ACTIVITIES)
    .filter(([, { note, otherSense }]) => note.test(text) && !otherSense?.test(text))
    .map(([name]) => ({ kind: 'activity', name, key: `@ ${name}`, weight: WEIGHT }));
}

export function activitiesOf(words: string[]): string[] {
  const line = words.join(' ');
  return Object.keys(ACTIVITIES).filter((name) => ACTIVITIES[name]!.command.test(line));
}
