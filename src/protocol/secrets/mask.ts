// Every repeat in these patterns is bounded or anchored to the start of a run, so masking takes linear time.
import { maskNamedValues } from './named.ts';
import { anyOf, isSecretReference, looksRandom, MASK } from './shapes.ts';

/** Up to its END line or, in a key that was cut short, as far as the base64 goes. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\w+/=\s:,\\]|-(?!--)){0,16000}-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n){0,20}[A-Za-z0-9+/=]{20,200}){1,400})/g;

/** Credentials that their issuers made recognisable. */
const TOKENS = new RegExp(
  `(?<![\\w-])${anyOf([
    /mh_[\w-]{40,}/,
    /sk-(?!\d+-[a-z])(?=[\w-]{0,40}\d)[\w-]{20,}/,
    /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/,
    /gh[pousr]_[A-Za-z0-9]{30,}/,
    /github_pat_\w{40,}/,
    /glpat-[\w-]{20,}/,
    /(?:npm|hf)_[A-Za-z0-9]{30,}/,
    /pypi-AgE[\w-]{40,}/,
    /xox[abeprs]-[\w-]{10,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /(?:LTAI|AKID)[A-Za-z0-9]{12,}/,
    /AIza[\w-]{35}/,
    /eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/,
  ])}`,
  'g',
);

/** Secrets recognised by their position. Each pattern captures the text before the secret, then the secret. */
const POSITIONS = [
  /(:\/\/[^\s/:@]{0,100}:)(?!\d+[?#])([^\s/]{1,200})(?=@[\w[])/g,
  /(\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']{1,200})/g,
  /(\bmysql\w{0,8} [^\n]{0,200}?(?<= )-p["']?)(?!\d+:\d)([^\s"']{1,200})/g,
  /(\b(?:sshpass -p|docker login[^\n]{0,200}? -p|redis-cli[^\n]{0,200}? -a) ["']?)([^\s"']{1,200})/g,
  /(<(?:password|passphrase|secret|token|api_?key)>)([^\s<]{1,300})(?=<\/)/gi,
  /(hooks\.slack\.com\/services\/)([\w/]{20,200})/g,
];

/** Positions where a value counts as a secret only if it looks random. */
const LIKELY_POSITIONS = [
  /\b((?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) {1,4})([\w.~+/=-]{8,})/gi,
  /((?:key|secret|token|password)\w{0,20}["']? ?[=:] ?["']?)([A-Za-z0-9+][A-Za-z0-9+/]{31,300}={0,2})/gi,
];

/** Replaces credentials with a mark. Masking twice changes nothing more. */
export function maskSecrets(text: string): string {
  let masked = text.replace(PRIVATE_KEY, MASK).replace(TOKENS, MASK);
  const maskAt = (pattern: RegExp, isSecret: (value: string) => boolean): void => {
    masked = masked.replace(pattern, (match, lead: string, value: string) => (isSecret(value) ? lead + MASK : match));
  };
  for (const pattern of POSITIONS) maskAt(pattern, (value) => !isSecretReference(value));
  for (const pattern of LIKELY_POSITIONS) maskAt(pattern, (value) => looksRandom(value, 8));
  return maskNamedValues(masked);
}

/** Enough of a key to tell it from another. */
export function previewKey(key: string): string {
  return key.length < 20 ? '…' : `${key.slice(0, 6)}…${key.slice(-4)}`;
}
