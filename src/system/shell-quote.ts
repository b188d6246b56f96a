export function quoteForSh(word: string): string {
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function quoteForFish(word: string): string {
  return `'${word.replace(/[\\']/g, '\\$&')}'`;
}

export function quoteForPowerShell(word: string): string {
  return `'${word.replace(/['‘’]/g, '$&$&')}'`;
}
