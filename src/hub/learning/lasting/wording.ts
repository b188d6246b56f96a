// Kinds of wording that tell a standing rule from a task for now. Each has one weight for both languages, so that what is
// learnt in English holds in Chinese. They read one sentence, in lower case, without apostrophes, in simplified characters.

/** Where a clause starts, after any words that only lead into it. */
const START = String.raw`(?:^|[,;:(，；：] ?| - |\b(?:and|but|so|also|please|pls|just|then|ok|no|lets) )`;

const SOURCES = {
  always: [
    /\balways\b|\bevery (?:single )?time\b|\beach time\b|\bat all times\b|\bforever\b/,
    /总是|始终|永远|一律|每次|随时/,
  ],
  never: [
    /\bnever\b(?! mind)|\bever\b|\bno matter what\b|\bunder no\b/,
    /永远不|永不|绝不|绝对不|禁止|严禁|千万[不别]|不[许准得]|切勿/,
  ],
  ruleAhead: [
    new RegExp(String.raw`(?:${START}|\b(?:should|must|we|to|you) )(?:always|never) (?!\w+ed\b|mind|get\b|seem)`),
    /(?:每次|始终|永远|一律|总是).{0,14}(?:[都要用]|必须|记得)|都(?:要|必须|得|应该|请)/,
  ],
  future: [
    /\bfrom (?:now|here) on\b|\b(?:going|moving) forward\b|\bin (?:the )?future\b|\bnext time\b|\bany ?more\b|\bhenceforth\b|\blong.term\b|\bfuture (?:\w+ )?(?:sessions|work|features)\b|\b(?:happen|this|that|mistake)s? again\b/,
    /(?:^|[，, ]|你|我们|请|记住)(?:以后|之后|后续|往后|将来)|今后|下次|从现在(?:起|开始)|不要再|别再|不再/,
  ],
  remember: [
    /(?<!\b(?:i|dont|not|cant|you|to) )\bremember\b|\b(?:keep|bear)\w* (?:\w+ )?in mind\b|\bdont forget\b|\bnote that\b|\bremind(?:er| you)\b|\bimportant:|\bfyi\b/,
    /记住|记得|牢记|谨记|别忘|不要忘|注意|重要提示|提醒/,
  ],
  record: [
    /\b(?:add|create|make|write|update|record|capture|save|put|document|note)\b.{0,50}\b(?:rules?|memory|instructions|guidelines?|preferences?|principles?|conventions?|(?:claude|agents|gemini)\.md)\b/,
    /(?:写|加|记|存|更新)[^，。]{0,12}(?:规则|规范|记忆|约定|(?:claude|agents)\.md)|记下来/,
  ],
  convention: [
    /\b(?:rules?|conventions?|principles?|polic(?:y|ies)|guidelines?|standards?|practices?|disciplined?|idiomatic|consisten\w+|workflow|process|patterns?|style|naming)\b/,
    /规则|规范|约定|原则|惯例|遵守|遵循|风格|统一|命名|习惯/,
  ],
  prohibition: [
    new RegExp(String.raw`${START}(?:dont|do not|avoid|no more) (?!worry|know|see\b|think|understand|have\b)`),
    /不要|(?<![分区识特类级性个告差])别(?![的人名处])|请勿|不让|避免|不准|不可以/,
  ],
  stop: [
    /\b(?:stop|quit) \w+ing\b|\byou keep\b|\bkeep on\b|\byoure (?:still|always)\b/,
    /你(?:又|总|老|一直|每次|怎么)|怎么又|老是/,
  ],
  unwanted: [
    /\b(?:i|we) (?:really |also |just )?(?:dont|do not|never|didnt) (?:ever |really )?(?:want|like|love|care)\b|\bi (?:hate|dislike)\b|\bwant to avoid\b|\bnot a fan\b|\bnot happy\b/,
    /不(?:想|希望|太?喜欢)|不是很喜欢|我不[要用]|讨厌/,
  ],
  needless: [
    /\b(?:dont|do not|doesnt) need\b|\bno need\b|\bnot (?:necessary|needed)\b|\bunnecessar/,
    /不需要|不用|无需|不必|没必要|非必要|多余/,
  ],
  preference: [
    /\bprefer|\b(?:id|would)(?: much)? rather\b|\bi like (?:to|my|it when)\b|\bfavou?r\b/,
    /偏好|倾向|我(?:比较|更)?喜欢|我习惯|宁可|宁愿|优先/,
  ],
  effort: [
    /\bas \w+ as possible\b|\b(?:where|when|whenever) possible\b|\bunless\b|\bonly (?:when|if)\b/,
    /尽量|尽可能|除非/,
  ],
  wish: [/\b(?:i|we) (?:really |also |just |only |always )?(?:want|expect)\b|\bid like\b/, /我(?:希望|想要|要)|期望/],
  should: [/\bshould (?!i\b|we\b|not\b)|\bsupposed to\b|\bought to\b/, /应该|应当/],
  shouldNot: [
    /\b(?:should|must) ?(?:not|nt|never)\b|\bnot allowed\b|\bdoesnt belong\b|\bdont belong\b/,
    /不应|不该|不能|不允许/,
  ],
  must: [/\bmust\b|\b(?:has|have) to be\b|\bmandatory\b|\brequired\b/, /必须|务必|一定要|只能/],
  ensure: [/\b(?:make|making|be) sure\b|\bensure\b/, /确保|保证/],
  instead: [
    /\binstead\b|\brather than\b|\bbut rather\b|, not (?!sure)|\bnot \w+ but\b/,
    /而不是|而非|而是|而不要|代替|替代|取代/,
  ],
  thisNotThat: [
    /\b(?:use|uses|using|with|run)\b[^.?]{1,40}\b(?:not|instead of|over|rather than)\b/,
    /(?:不要?|别)(?:再|使)?用.{1,30}用|用.{1,30}(?:不要|别|而不是)/,
  ],
  use: [
    new RegExp(String.raw`(?:${START}|\b(?:should|to|only|always) )(?:use|follow|stick (?:to|with))\b`),
    /(?:^|[，, ]|请|都|要|统一|一律)[使采]?用|改用|换[成用]/,
  ],
  doNotUse: [
    /\b(?:dont|not|never|stop|avoid) (?:\w+ ){0,2}(?:use|using|add|adding|create|run|commit|push|touch|edit|ask|write|put|include|mention|hardcode)\b/,
    /(?:不要|别|不能|禁止|不准)再?(?:使?用|加|添加|创建|新建|写|提交|动|自动|自己|问)/,
  ],
  ours: [
    /\b(?:we|our \w+) (?:only |always |never |dont |do not )?(?:uses?|are using|keep|follow|run|deploy)\b|\b(?:this|our|my) (?:project|repo|repository|codebase|team|machine)\b/,
    /我们|本项目|这个项目|项目[里中]|团队/,
  ],
  decision: [
    /\bdecided?\b|\bdecision\b|\bagreed\b|\bsettled?\b|\block in\b|\bgoing with\b|\bswitch(?:ed|ing)? to\b|\bby default\b/,
    /决定|采用|弃用|放弃|定下|默认/,
  ],
  everywhere: [
    /\beverywhere\b|\banywhere\b|\bacross\b|\bin general\b|\bgenerally\b|\bglobal(?:ly)?\b|\bat all\b|\busually\b|\btypically\b/,
    /所有|任何|全局|一般|通常|凡是/,
  ],
  each: [/\b(?:each|every|per|any)\b/, /每[个一条]|全部|都/],
  only: [/\bonly\b/, /只[要用需有做改]|仅/],
  whenDoing: [
    /\b(?:when|whenever|before|after|while) (?:you\b|we\b|(?!try)\w+ing\b)/,
    /的时候|[^同小暂及实超临]时[，,要请]|之前[要先请]|前先/,
  ],
  told: [
    /\bi(?:ve)? (?:already |just )?(?:told|said|asked)\b|\b(?:didnt|did not|never) ask\b|\bhow many times\b|\bonce again\b|\bas i (?:said|mentioned)\b|\bwe (?:already )?(?:discussed|said)\b/,
    /说过|说了|告诉过|讲过|强调|没[让叫要]你|谁让你|多少次/,
  ],
  reproach: [
    /\bwhy (?:\w+ ){0,2}(?:did|didnt|are|arent|do|dont|would) you\b|\byou (?:forgot|missed|didnt|did not|broke|ignored|should|shouldnt|need to|must|have to|are not|arent)\b|\byoure (?:not|\w+ing)\b/,
    /你(?:为什么|为啥|应该|不要|不能|没有?|忘|把|需要|要)/,
  ],
  refusal: [
    /^(?:no+|nope|nah|wrong|wait|stop)\b(?! need| problem)|\b(?:thats|this is) (?:not (?:right|correct|how|what)|wrong|incorrect)\b/,
    /^(?:不对|不是|不[，,]|错了)/,
  ],
  badPractice: [
    /\bhack|\bspecial.cas|\bhard.?cod|\bworkaround|\bbackwards?.compat|\bdeprecat|\bover.?engineer|\bmocks?\b|\bstubs?\b|\bem.?dash|\bverbose\b|\bjargon\b/,
    /硬编码|写死|兼容|过度|啰嗦|废话|冗余/,
  ],
  manner: [
    /\b(?:commit messages?|comments|docstrings?|emojis?|changelog|branch(?:es)?|tdd|bdd)\b|\bin (?:english|chinese)\b|\b(?:ask|asking) me\b|\bpermission\b|\bapproval\b/,
    /注释|提交信息|分支|问我|我同意|我确认/,
  ],
  language: [
    /\b(?:reply|respond|answer|speak|talk|write)\b.{0,20}\bin (?:english|chinese)\b/,
    /[用以说](?:[简繁正]体|台湾)?[中英]文|[中英]文(?:回[答复应]|交流|沟通)/,
  ],
  reason: [/\bbecause\b|\botherwise\b|\bso that\b|\bsince\b/, /因为|否则|不然|以免/],
  forNow: [/\bfor now\b|\byet\b|\bthis time\b|\bright now\b|\bat the moment\b|\btemporar/, /暂时|先不|先别|这次|目前/],
  pointing: [/\b(?:this|these|that|here)\b/, /这[个里些段样]|如图|截图/],
  fault: [
    /\berrors?\b|\bfail|\bbug|\b(?:doesnt|not|isnt|didnt) work|\bstill\b|\bbroken?\b|\bfix\b/,
    /报错|错误|失败|修复|还是|问题|无法|没有/,
  ],
  screen: [
    /\b(?:buttons?|page|modal|icons?|colou?rs?|font|click\w*|display\w*|shows?|screen\w*|layout|image)\b|\dpx/,
    /按钮|页面|界面|图标|颜色|点击|显示|样式|画面/,
  ],
  request: [/\b(?:can|could|would) (?:you|we)\b|\bhelp me\b/, /帮我|帮忙/],
};

export const WORDINGS = Object.entries(SOURCES).map(
  ([name, patterns]) => [name, new RegExp(patterns.map(({ source }) => source).join('|'))] as const,
);
