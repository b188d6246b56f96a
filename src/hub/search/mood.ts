const ASKS_FOR_FACT = /^\W*(?:how (?:do|to|can|should)|where|which|when)\b|怎么(?![样办了回])|如何|在哪|哪个/i;
const ENGLISH_QUESTION = /\w\?(?!\S)|^\W*(?:why|how|what|should|is|are|does)\b/i;
const CHINESE_QUESTION = /[？吗呢]|为啥|为什么|怎么|是不是|能不能|要不要/;

/** "How do I run the tests?" is a `lookup`: it wants to be told something, where "run the tests" does not. */
export type Mood = 'lookup' | 'question' | 'statement';

export function moodOf(text: string): Mood {
  if (ASKS_FOR_FACT.test(text)) return 'lookup';
  return ENGLISH_QUESTION.test(text) || CHINESE_QUESTION.test(text) ? 'question' : 'statement';
}
