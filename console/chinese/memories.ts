// Chinese for the home page, memories and their review, by the English text.
export const memories = {
  Source: '原文',
};
