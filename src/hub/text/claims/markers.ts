// The phrases, in English and Chinese, that give a statement its shape.
const any = (...patterns: string[]): string => `(?:${patterns.join('|')})`;
const words = (list: string): string => String.raw`\b${any(...list.split(', '))}\b`;

const MOVED = words(
  'switch(?:ed|ing), mov(?:ed|ing), migrat(?:ed|ing), chang(?:ed|ing), renamed, (?:up|down)graded, bumped, raised, lowered, increased, reduced, decreased, reverted, reversed, went back, rewritten, took over, taken over',
);
const ENDED = words(
  'replaced, removed, retired, deprecated, dropped, abandoned, ditched, discontinued, decommissioned, superseded, obsolete, gone, shut down, phased out',
);
const MOVED_ZH =
  '(?:改|换|切换?|替换|更换|变更|调整|迁移?|升级|降级|回退|更新|缩短|延长|提高|降低)(?:为|成|用|到|至|回|由)';
const ENDED_ZH = '(?:废弃|弃用|停用|下线|移除|放弃|淘汰|作废)';
/** A thing's name: up to the next word that starts another part of the sentence. */
const THING = String.raw`(?<old>[^:()]{1,60}?)(?= (?:to|with|by|for|in|on|as|and|since)\b|\s*[:()]|\s*$)`;

/** A comma after an opening condition, as in "On Windows, …", ends no clause. */
export const CLAUSE_END =
  /(?<!(?:^|[.;\n] ?)(?:on|in|for|if|when|before|after|from)\b[^,.;\n]{0,60}|[时上下中里前后]),(?!\d{3})|[;。!?\n]|\.(?=\s|$)| [—–-]{1,2} |\b(?:but|because|so|since)\b|但是|因为|所以/i;

export const CHANGE = new RegExp(
  any(
    MOVED,
    words(
      'from now on, now, these days, nowadays, got rid of, to drop, no longer, any ?more, as of, going forward, stop(?:ped)? using, used to be, replaces, in favou?r of',
    ),
    String.raw`(?<=\b(?:is|are|was|were|been|we|i|have) (?:now )?|^\s*)${ENDED}`,
    String.raw`^\s*(?:update|correction):|(?<=\bwe )left\b`,
    MOVED_ZH,
    ENDED_ZH,
    '不再|现在|现已|取代|接手|接替',
  ),
  'gi',
);

/** Each finds, as `old`, what a clause rejects in favour of something else. */
export const REJECTIONS = [
  String.raw`\b(?:instead of|rather than|in place of|stop(?:ped)? using|away from|got rid of|to drop|replaces|used to be(?: in| on)?) ${THING}`,
  String.raw`${MOVED}.{0,60}?\bfrom ${THING}`,
  String.raw`${MOVED} to .{1,40}?\((?:was|previously) ${THING}`,
  String.raw`^\s*(?:(?:we|i)(?: have|'ve)? )?(?:${ENDED}|left) ${THING}`,
  String.raw`^(?<old>[^:]{1,60}?) (?:is|are|was|were|has been|have been) (?:now )?(?:${ENDED}|renamed)`,
  String.raw`^\s*(?:and )?(?:not|never) (?<old>\S+(?: [A-Z\d]\S*)?)\s*$`,
  `(?:从|由|把|将)(?<old>.{1,30}?)${MOVED_ZH}`,
  `(?:取代|替代|代替|而不是|而非|${ENDED_ZH})了?(?<old>[^了:]{2,30})`,
  `^(?<old>.{1,30}?)(?:已经?|被)?${ENDED_ZH}了?$`,
].map((pattern) => new RegExp(pattern, 'di'));

export const NEGATION = new RegExp(
  any(
    words(
      "no longer, not, never, no, cannot, avoid, disabled?, forbidden, prohibited, banned, disallowed, optional, turned off, \\w+n['’]t, dont",
    ),
    '不(?![同断过然仅])(?:再|要|能|可以|允许|许|准|得|需要|用|应该?|会)?|禁止|严禁|禁用|关闭|避免|无需|没有|(?<![特区分类级识性])别',
  ),
  'gi',
);

/** The clause adds to what holds, or makes an exception to it. */
export const ADDITION =
  /\b(?:also|too|as well|additionally|in addition|still|except|another)\b|也|还|另外|此外|同时|仍|除了/i;

/** What follows one of these verbs is one of several, so another value takes nothing away. */
export const ONE_OF_MANY =
  /\b(?:supports?|supported|depends?|includes?|contains?|accepts?|likes?|knows?|imports?|exports|provides?|can|may|see|add(?:ed|s)?|fix(?:ed|es)|failed)\b|支持|包[含括]|喜欢|新增|修复/i;

/** By the word before it, the part that a phrase plays: `is` and `use` give a value, `at` may, and `for` limits the claim. */
export type Role = 'is' | 'use' | 'at' | 'for';
const LEADS: Record<Role, string> = {
  is: 'is are be was were been am : = 是 为',
  use: 'use uses using used prefer prefers need needs require requires 用 使用 采用 走 要求',
  at: 'to with via through by on in at as from into within under above 在 到 由 以 至',
  for: 'for when if unless while during of inside 对于 如果',
};
export const ROLES = new Map(
  Object.entries(LEADS).flatMap(([role, leads]) => leads.split(' ').map((lead) => [lead, role as Role] as const)),
);

/** Stop words for search, which change what a claim says. Each has one form for both languages. */
export const RELATIONS = new Map([
  ...['before', '之前', '前'].map((word) => [word, 'before'] as const),
  ...['after', '之后', '后'].map((word) => [word, 'after'] as const),
  ...['only', '只', '只有', '只能', '仅'].map((word) => [word, 'only'] as const),
  ...['above', 'below', 'more', 'most'].map((word) => [word, word] as const),
]);

/** The things on the two sides of these cannot trade places. */
export const DIRECTED = /\b(?:before|after|to|into|over|than|calls?|depends?|overrides?)\b|依赖|调用|优先于|转|前|后/gi;

/** Each unit's forms, the first of which stands for all. */
export const UNITS = [
  'ms milliseconds? 毫秒',
  's secs? seconds? 秒钟?',
  'min mins minutes? 分钟',
  'h hrs? hours? 个?小时',
  'd days? 天',
  'weeks? 周',
  'months? 个月',
  'years? 年',
  'times 次',
  '% percent',
  'kb',
  'mb',
  'gb',
  'px',
  'am',
  'pm',
].map((forms) => forms.split(' '));
