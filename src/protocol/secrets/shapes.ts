// Heuristics that tell a secret from a name, a placeholder or ordinary words.
export const MASK = '[REDACTED]';

export function anyOf(patterns: RegExp[]): string {
  return `(?:${patterns.map((pattern) => pattern.source).join('|')})`;
}

const REFERENCE = new RegExp(
  `^${anyOf([
    /\$[{(]|\$(?:[A-Z_][A-Z\d_]*|[a-z_]+)$|%\w+%$/, // $TOKEN, ${{ secrets.X }}, %TOKEN%
    /[<{[]+[A-Za-z_ .-]*[>}\]]*$|\*+$|x+$|\.{3}/, // <password>, ***, and the mask itself
    /(?!.*[A-Z]{3}.*\d|.*\d.*[A-Z]{3})~?\.{0,2}\/[\w./-]*$|\w+:\/\//, // a path, but not base64; a URL
    /[A-Z]+(?:_[A-Z]+\d?)+$|(?:[a-z_]+|ENV)(?:\.[A-Za-z_]+)+$/, // DB_PASSWORD, process.env.KEY
    /[a-z_]+(?:\.[a-z_]+|[A-Z][a-z]+)*[([]/, // getToken(), os.environ[…]
    /(?:[a-z]+_)*(?:password|token|secret|key|true|false|null|none|undefined|string|str|required)$/,
  ])}`,
);

/** Whether the value only refers to a secret, as `$TOKEN` or a path does. Such values are kept. */
export function isSecretReference(value: string): boolean {
  return REFERENCE.test(value);
}

/** Whether the value is a secret's name, such as `wildcard-tls-2025` or `id_ed25519`. */
export function looksLikeName(value: string): boolean {
  return /^[a-z]*\d*(?:[-_.](?=[a-z\d])[a-z]*\d*)+$/.test(value);
}

export function looksRandom(value: string, minLength: number): boolean {
  if (value.length < minLength || !/^[!-~]+$/.test(value) || !/[a-z]/i.test(value)) return false;
  const isTerm = /^(?:sha|md|aes|hs|rs|es|utf|base|argon|pbkdf|oauth)-?[\d.]+[a-z]{0,2}(?:-[a-z]+)?$|^\d+-?[a-z]+$/i;
  if (isTerm.test(value)) return false;
  return /[\d!@#$%^&*+=]/.test(value) || (value.length >= 16 && /[a-z][A-Z]{2}/.test(value));
}
