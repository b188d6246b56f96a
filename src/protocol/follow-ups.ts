// A prompt such as "yes, do it" names no subject. That is in what the agent said before.

const MAX_CHARS = 80;

const ASSENT = new RegExp(
  `^[\\s"'“]*(?:(?:${[
    'y|ye[sp]|yeah?|yup|ok(?:ay)?|sure|please|alright|agreed?|correct|approved?|lgtm|(?:sounds|looks) (?:good|great|right)',
    "go(?: a?head| on| for it| with)|proceed|continue|carry on|let['’]?s (?:do|go|try)|make it so|ship it|both|all (?:of (?:them|it)|t\\w+|four|\\d)",
    '(?:do|try|apply|implement|fix|add|run|make) (?:it|that|this|them|those|these|so|both|all|again|#?\\d+|as suggested|the (?:changes?|fix(?:es)?|plan))',
    '(?:option|approach|number|plan) ?#?[1-9a-e]|(?:the )?(?:first|second|third|last|latter|former)(?: one| option|\\W*$)|[1-9a-e](?=\\W*$)',
  ].join('|')})\\b|${[
    '好[的啊吧呀]?(?![像多几幾久])|可以(?=$|[\\s，。,.!！的啊])|(?:行|是的?|[对對]的?|嗯+|要|需要)(?=$|[\\s，。,.!！啊吧])|没问题|沒問題|同意|确认|確認',
    '(?:请|請)?(?:继续|繼續|执行|執行|开始|開始)(?=$|[\\s，。,.!！吧])|就(?:这么|這麼|这样|這樣|按)|按(?:照)?(?:你|这个|這個)|(?:直接)?(?:动手|動手)?(?:[改做修加来來]|修正|修复|修復)吧',
    '(?:用|选|選|采用|採用)?(?:方案|选项|選項) ?[1-9a-e一二三]|(?:用|选|選)?第[一二三1-3][个個种種]',
  ].join('|')})`,
  'i',
);

/** Whether it may lean on the agent's last message. It may still bring a subject of its own. */
export function isFollowUp(prompt: string): boolean {
  return prompt.length <= MAX_CHARS && ASSENT.test(prompt);
}
