// Chinese for accounts, sharing and signing in, by the English text.
export const accounts = {};
