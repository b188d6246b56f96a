// Secrets recognised by the word before them: `password=…`, `**Token:** …`, `密码是…`.
import { anyOf, isSecretReference, looksLikeName, looksRandom, MASK } from './shapes.ts';

const PASSWORD = /pass(?:word|wd|phrase)|(?<=[a-z][_.])(?:pass|pwd)|\b(?:pass|pwd)(?==)|密码|口令/.source;
const KEY = /secret|token|(?:api|access|secret|private|signing|encryption|app)[ _-]?key|密钥|秘钥|令牌/.source;
const CLOSING_MARKUP = /["'`]?\*{0,2}(?: ?[(（][^()（）\n]{1,30}[)）])?/.source;
const LINK = anyOf([
  / {0,4}(?:=>|:=|[=:：＝]|(?:设置|改|设)?[是为成][:：]?)(?:\*\*)? {0,4}/,
  /(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,4}?)?(?: is:? | was |: )/,
  / {1,20}\| {1,20}| |(?<=[码令钥牌])/,
]);
const VALUE = anyOf([
  /"[^"\n]{1,300}"|'[^'\n]{1,300}'|`[^`\n]{1,300}`|“[^”\n]{1,300}”/,
  // Printable ASCII except quotes, so that a value ends where Chinese text resumes.
  /[!#-&(-_a-~]{1,300}/,
]);
const NAMED_VALUE = new RegExp(`((${PASSWORD})|${KEY})${CLOSING_MARKUP}(${LINK})(${VALUE})`, 'gi');

export function maskNamedValues(text: string): string {
  return text.replace(
    NAMED_VALUE,
    (match, name: string, password: string | undefined, link: string, written: string) => {
      const isQuoted = /^["'`“]/.test(written);
      const value = isQuoted ? written.slice(1, -1) : written.replace(/[.,;:)\]}]{1,4}$/, '');
      // As in a config file. A capitalised name makes even `NAME: value` one.
      const isAssigned = link === '=' || (/[=:]/.test(link) && (isQuoted || /^[A-Z_]+$/.test(name)));
      if (!value || isSecretReference(value) || !isSecret(value, link, isAssigned, password !== undefined))
        return match;
      return match.slice(0, -written.length) + written.replace(value, MASK);
    },
  );
}

/** The looser the link between name and value ("the token is expired"), the more the value must look like a secret. */
function isSecret(value: string, link: string, isAssigned: boolean, isPassword: boolean): boolean {
  if (!isPassword && !/[=:：＝]/.test(link) && looksLikeName(value)) return false;
  if (/^[ |]*$/.test(link)) return looksRandom(value, isPassword ? 8 : 16) && /\d/.test(value);
  if (isPassword) return (isAssigned && value.length >= 3) || looksRandom(value, 6) || /^\d{6,}$/.test(value);
  return looksRandom(value, 8) || (isAssigned && value.length >= 8 && !/^\d+$/.test(value));
}
