// Every repeat below is bounded or anchored to the start of a run, so masking takes linear time on any input.
const MASK = '[REDACTED]';

/** Up to its END line or, in a key that was cut short, as far as the base64 goes. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\w+/=\s:,\\]|-(?!--)){0,16000}-----END [A-Z ]{0,40}-----|(?:(?:\s|\\n){0,20}[A-Za-z0-9+/=]{20,200}){1,400})/g;

/** Credentials that their issuers made recognisable. */
const TOKENS = new RegExp(
  `(?<![\\w-])(?:${[
    /mh_[\w-]{40,}/,
    /sk-(?=[\w-]{0,40}\d)[\w-]{20,}/,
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
  ]
    .map((pattern) => pattern.source)
    .join('|')})`,
  'g',
);

const URL_PASSWORD = /(:\/\/[^\s/:@]{0,100}:)([^\s/]{1,200})(?=@[\w[])/g;
const AUTH_HEADER = /\b((?:Bearer|Authorization["']?: ?["']?(?:Basic|Token)) {1,4})([\w.~+/=-]{8,})/gi;
const USER_FLAG = /(\bcurl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:)([^\s"']{1,200})/g;
const MYSQL_FLAG = /(\bmysql\w{0,8} [^\n]{0,200}?(?<= )-p["']?)([^\s"']{1,200})/g;

const PASSWORD_NAME = 'pass(?:word|wd|phrase)|(?<=[a-z][_.])(?:pass|pwd)|密码|口令';
const KEY_NAME = 'secret|token|(?:api|access|secret|private|signing|encryption|app)[ _-]?key|密钥|秘钥|令牌';
const QUOTED = /"[^"\n]{1,300}"|'[^'\n]{1,300}'|`[^`\n]{1,300}`|“[^”\n]{1,300}”/.source;
// Printable ASCII except quotes, so that a value ends where Chinese text resumes.
const BARE = /[!#-&(-_a-~]{1,300}/.source;
const NAMED_VALUE = new RegExp(
  `(?:(${PASSWORD_NAME})|${KEY_NAME})["']?( {0,4}(?:=>|:=|[=:：＝]|(?:设置|改|设)?[是为成][:：]?) {0,4}|(?: (?:for|of|on|to)(?: [\\w.@-]{1,40}){1,4}?)?(?: is:? | was |: )| )(${QUOTED}|${BARE})`,
  'gi',
);

/** A pointer to a secret, such as `$TOKEN`, `<password>`, `process.env.KEY`, a call or a path, is worth remembering. */
const REFERENCE =
  /^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[<{[]|%\w+%$|\*+$|x+$|\.{3}|~?\.{0,2}\/[\w./-]*$|\w+:\/\/|[A-Z]+(?:_[A-Z0-9]+)+$|[a-z_]+(?:\.[a-z_]+)*[([]|[A-Za-z_]+(?:\.[A-Za-z_]+)+$|[a-z]+(?:[A-Z][a-z]+)+\(|(?:true|false|null|none|undefined|string|str|required)$)/;

/** Replaces credentials with a mark. Masking twice changes nothing more. */
export function maskSecrets(text: string): string {
  return text
    .replace(PRIVATE_KEY, MASK)
    .replace(TOKENS, MASK)
    .replace(URL_PASSWORD, maskUnlessReference)
    .replace(USER_FLAG, maskUnlessReference)
    .replace(MYSQL_FLAG, maskUnlessReference)
    .replace(AUTH_HEADER, (match, lead: string, value: string) => (looksRandom(value, 8) ? lead + MASK : match))
    .replace(NAMED_VALUE, maskNamedValue);
}

/** Enough of a key to tell it from another. */
export function previewKey(key: string): string {
  return key.length < 20 ? '…' : `${key.slice(0, 6)}…${key.slice(-4)}`;
}

function maskUnlessReference(match: string, lead: string, value: string): string {
  return REFERENCE.test(value) ? match : lead + MASK;
}

function maskNamedValue(match: string, password: string | undefined, link: string, written: string): string {
  const quoted = /^["'`“]/.test(written);
  const value = quoted ? written.slice(1, -1) : written.replace(/[.,;:)\]}]{1,4}$/, '');
  if (!value || REFERENCE.test(value) || !isSecret(value, link, quoted, password !== undefined)) return match;
  return match.slice(0, -written.length) + written.replace(value, MASK);
}

/** The looser the link between name and value ("the token is expired"), the more the value must look like a secret. */
function isSecret(value: string, link: string, quoted: boolean, isPassword: boolean): boolean {
  if (link === ' ') return looksRandom(value, isPassword ? 8 : 16) && /\d/.test(value);
  const assigned = link === '=' || (quoted && /[=:]/.test(link));
  if (isPassword) return assigned || looksRandom(value, 6) || /^\d{6,}$/.test(value);
  return looksRandom(value, 8) || (assigned && value.length >= 8 && !/^\d+$/.test(value));
}

function looksRandom(value: string, minLength: number): boolean {
  if (value.length < minLength || !/^[!-~]+$/.test(value) || !/[a-z]/i.test(value)) return false;
  if (/^(?:sha|md|aes|hs|rs|es|utf|base|argon|pbkdf)-?\d+[a-z]{0,2}(?:-[a-z]+)?$|^\d+-?[a-z]+$/i.test(value))
    return false;
  return /[\d!@#$%^&*+=]/.test(value) || (value.length >= 16 && /[a-z][A-Z]{2}/.test(value));
}
