// Chinese for the menu and the parts that all pages share, by the English text.
export const common = {};
