/** What the name of a variable, a setting or a field says about its value. */

const SECRET_WORD =
  /(pass(word|wd|phrase|code)|secret|token|credential|apikey|authtok)s?$|^(pass|pw|pwd|psk|creds?|auth|community)$|^(require|db|auth|priv|admin|root|user|smtp|bind|store|key)(pass|pwd?)$|^masterauth$/;
const KEYS_THAT_ARE_NO_SECRET =
  /^(public|pub|host|primary|foreign|sort|cache|partition|gpg|authorized|certificate|my|object)$/;
/** These end a name without changing what it names. */
const SUFFIX =
  /^(\d+|b64|base64|value|data|hash|string|base|plain|old|new|prod|production|staging|dev|test)$/;
/** `proxy_pass` names a server, and `ask_password` a switch. */
const NOT_BEFORE_A_SECRET = /^(proxy|fastcgi|uwsgi|grpc|no|use|ask|has|next|page|common|system|change)$/;
const HARMLESS_ENDING =
  /^(host|hostname|server|addr|address|port|name|user|username|database|env|level|debug|path|dir|file|version|region|timeout|mode|size|tz|driver|enabled|id|lang|home|shell)$/;

function wordsIn(name: string): string[] {
  const parts = name.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return parts.match(/[a-z]+|\d+/g) ?? [];
}

/** The end of a name decides: `DB_PASSWORD` is a secret, while `DB_PASSWORD_FILE` and `PASS_MAX_DAYS` are not. */
export function namesSecret(name: string): boolean {
  if (/^(OLD)?PWD$/.test(name)) return false;
  const words = wordsIn(name);
  const last = words.findLastIndex((word) => !SUFFIX.test(word));
  const [word = '', before] = [words[last], words[last - 1]];
  if (word === 'key') return before !== undefined && !KEYS_THAT_ARE_NO_SECRET.test(before);
  return SECRET_WORD.test(word) && !NOT_BEFORE_A_SECRET.test(before ?? '');
}

/** The URL of a database or a broker often has a password in it. */
export const mayHoldPassword = (name: string): boolean => /(url|uri|dsn)$/i.test(name);

/** The names in a search pattern, a filter or a piece of code. */
export function namesIn(text: string): string[] {
  return text.replace(/\\[a-zA-Z]|\[:\w+:\]/g, ' ').match(/[A-Za-z_][\w-]*/g) ?? [];
}

export const mentionsSecret = (text: string): boolean => namesIn(text).some(namesSecret);

/** Whether a search pattern finds only settings that hold no secret, as `^DB_HOST=` does and `DB_` does not. */
export function findsOnlyPlainSettings(pattern: string): boolean {
  return pattern.split(/\\?\|/).every((choice) => {
    const [, name, end] =
      /^(?:\^|\\b|\\s\*|\()*([A-Za-z][\w.-]+)\)?(\\b|\\s.?|[ =:].{0,3})?$/.exec(choice) ?? [];
    if (!name || namesSecret(name) || /key$/i.test(name) || mayHoldPassword(name)) return false;
    return end !== undefined || HARMLESS_ENDING.test(wordsIn(name).at(-1) ?? '');
  });
}
