// What should be saved after a prompt or a command. The hook cannot write that, so it asks the agent to.
import { SAVE_TAG } from '../../protocol/injected.ts';
import { saidIn } from './lasting/features.ts';
import { isLasting } from './lasting/model.ts';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'imu');

const SAVE_CUES = [
  {
    // Not "archive this folder as a zip", nor a game's 存档功能.
    cue: anyOf(
      /(?<![\w./-])jdit(?![\w./-]\w)(?!\w)/,
      /(?<!(?:\bnot|never|\bto|n['’]?t) )\barchive (?:this|that)(?: (?:conversation|discussion|session|decision|result|finding|answer|summary|plan|research|lesson|fix)s?\b| (?:please|for (?:later|me|the future)|(?:in|to) (?:memory|memhub))\b|\s*(?:[.!,:;，。：]|$))/,
      /(?:^|[\s，。！；：,.!;]|请|帮我|帮忙|记得|然后|并|(?:把|将)[^，。\n]{1,20}?|(?:这个|这些|这段|以上|上面的?|结论|结果|内容)都?)存[个一]?档(?:一下|下来|吧|到记忆)?(?=[\s，。！：,.!:]|$)/,
    ),
    en: 'The user asks to archive this. Before you finish, call the memhub tool `ingest` with `archive: true`, a `title`, and as `text` what was found or decided and why, clear without this conversation. Then say where it was saved.',
    zh: '用户要求存档。结束前请调用 memhub 的 `ingest` 工具，传入 `archive: true` 和 `title`，在 `text` 中写下结论及理由，脱离本次对话也能看懂。然后告知保存位置。',
  },
  {
    cue: anyOf(
      /\blessons? learn(?:ed|t)\b|\b(?:the|a|one|key) (?:lesson|takeaway|gotcha)(?: here)? (?:is|was)\b|\b(?:lesson|takeaway|gotcha|TIL|note to self|root cause):/,
      /\b(?:I|we)(?:['’]ve| have| just)? learn(?:ed|t)(?: today)? (?:that|the hard way)\b|\broot cause (?:was|turned out)\b|\b(?:it )?turn(?:s|ed) out (?:that|the)\b|(?:^|[.!?] )from now on\b|\bfrom now on[,.!]/,
      /经验教训|教训[是：:]|吸取教训|踩[了过到]?[一个]{0,2}坑|根因[是在：:]|根本原因是(?!什么|啥)|(?:以后|下次)(?:都要|不要|别再?|记得|一定|务必|要注意)/,
    ),
    en: 'This prompt reports a lesson. If it will hold in later sessions, call the memhub tool `memorize` with the lesson and its reason, in one to three sentences. Add 3 or 4 `cues`: short phrases for what someone would be doing or asking when it matters, in other words and in the language of this prompt.',
    zh: '这条消息提到了一个经验教训。如果以后仍然适用，请调用 memhub 的 `memorize` 工具，用一到三句话保存它和原因。再给三四条 `cues`：换一种说法，用中文短语写出在做什么、问什么时会用到它。',
  },
  {
    cue: anyOf(
      /(?:^|[.!?,:] |\b(?:please|can you|could you|let['’]s|go|and|then|you to) )(?:research|survey|look into (?:options|alternatives)|investigate (?:options|alternatives|whether|which)|(?:compare|evaluate) (?:the )?(?:options|alternatives|libraries|approaches)) (?!is\b|was\b|shows\b|page\b|form\b)|\bdo (?:some|a bit of|deep) research\b/,
      /(?:^|[，。；\s]|请|帮我|帮忙|先|去|做个|做一下)(?:调研(?!报告|问卷)|研究一?下|技术选型)/,
    ),
    en: 'This prompt asks for research. When you have the result, save it with the memhub tool `ingest`: a `title`, and as `text` the conclusion, what was compared, and the sources.',
    zh: '这条消息要求做调研。得出结果后，请调用 memhub 的 `ingest` 工具保存：给出 `title`，在 `text` 中写下结论、比较过的方案和来源。',
  },
];

/** It reads like a rule, and asks for the opposite of saving. */
const DO_NOT_SAVE = anyOf(
  /(?:\bnot|never|n['’]?t|no need to) (?:archive|save|remember|memori[sz]e|record) (?:this|that|it)\b/,
  /(?:不要|不用|别|无需)(?:存档|记住|记下|记录?这|保存这)/,
);

const LASTING = {
  en: 'This prompt may state a rule, preference, decision or correction. If it will hold in later sessions and is not saved yet, call the memhub tool `memorize` with it and its reason, in one to three sentences. Add 3 or 4 `cues`: short phrases for what someone would be doing or asking when it matters, in other words and in the language of this prompt. If it is only about the task in hand, save nothing and do not mention this.',
  zh: '这条消息可能包含一条规则、偏好、决定或纠正。如果以后的会话仍然适用且尚未保存，请调用 memhub 的 `memorize` 工具，用一到三句话保存它和原因。再给三四条 `cues`：换一种说法，用用户的语言写出在做什么、问什么时会用到它。如果只与当前任务有关，就不要保存，也不必提及。',
};

export const SAVE_AFTER_STRUGGLE = tagged(
  "This command passed after failing several times. If the cause could catch someone again, such as a setup step, a flag or a tool's quirk, and is not saved yet, call the memhub tool `memorize` with the error's own words, the cause and what worked. Add 3 or 4 `cues`: short phrases for what someone would be doing or asking when it matters, in the user's language. If it was an ordinary bug, save nothing and do not mention this. Then go on with the task.",
);

/** In the prompt's language. `vector` is the prompt's, if the local model gave one. */
export function savePromptFor(prompt: string, vector?: Float32Array): string | undefined {
  const said = saidIn(prompt);
  const found =
    SAVE_CUES.find(({ cue }) => cue.test(said)) ??
    (!DO_NOT_SAVE.test(said) && isLasting(said, vector) ? LASTING : undefined);
  return found && tagged(/\p{sc=Han}/u.test(said) ? found.zh : found.en);
}

/** V8 compiles a pattern on its first two uses, for Latin and for other text. In all that would cost a prompt some 30 ms. */
export function warmUpSavePrompts(): void {
  for (const prompt of ['go', 'go', '继续', '继续']) savePromptFor(prompt);
}

function tagged(request: string): string {
  return `<${SAVE_TAG}>\n${request}\n</${SAVE_TAG}>`;
}
