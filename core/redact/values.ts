/** Tests that decide whether a value in the position of a secret really is one. */

const anyOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const SWITCHES = anyOf(`
  yes no true false on off none null nil undefined enabled disabled required optional
  n/a unset empty hidden redacted (none) (null) (hidden) [redacted] [hidden] [filtered] string
`);

const STAND_INS = [
  /^[*•]+$|^x{3,}$|^[!|>=~{}[\](),.:;"'-]{1,3}$/i,
  /^<[a-z][a-z _-]*>$/i,
  /^\$[A-Z_]+\d?$|^\$[a-z]+(_[a-z]+)+$|^\$\{[\w.]+\}$|^\$\(|^\$?\{\{|^%[sdv]$|^!vault\b/,
  /^(~|\.{1,2}|\$\{?[a-z_]{3,20}\}?(?=\/[\w/]+\.[a-z]{3}$)|\/(etc|var|run|usr|opt|home|root|srv|tmp|dev|mnt|proc|bin|sbin|lib|config))\/[\w./@-]*$/,
];

/** A switch, a mask, a variable or a file name: it tells about a secret without being one. */
export function isNonSecretValue(value: string): boolean {
  return value === '' || SWITCHES.has(value.toLowerCase()) || STAND_INS.some((shape) => shape.test(value));
}

/** What follows "password", "key" or "secret" in a sentence, a log line or a setting about them. */
const PROSE = anyOf(`
  a accepted after again age aging algorithm all an and are as at attempt attempts auth authentication bad be
  because been before but by can cannot chain change changed changes check cipher command complexity configured
  could created database deleted denied did disable does enable encrypted encryption entered error exchange expiration expire
  expired expires expiry failed failure field file files for found from generation has hash hashing have history
  id if in incorrect information input invalid is it keyboard-interactive length lifetime list locked login
  management manager may minimum mismatch missing must name needed new no not of ok on only or permission
  please policy prompt protected provided publickey recovery rejected removed reset rotated rotation set should
  size so store strength string success successful supplied that the this timeout to too type unable unchanged
  unknown update updated used user using valid value verification was were when will with without wrong
`);

const SETTING_NAME =
  /^(min|max|key|strength|secure|pass|password|change|config|user|hash|encryption)-[a-z-]+$/;

export function isNotProse(value: string): boolean {
  const word = value.toLowerCase().replace(/^[('"]|[.,:;!?)'"]{1,3}$/g, '');
  return !PROSE.has(word) && !SWITCHES.has(word) && !SETTING_NAME.test(word);
}

export function startsUnlikeProse(value: string): boolean {
  return isNotProse(value.split(/\s/, 1)[0] ?? '');
}

const STATES = anyOf(
  'expired invalid missing revoked valid present absent rejected accepted failed ok unknown',
);
const INSTRUCTION_VERBS = anyOf(`
  ask call contact phone page see check look find get request use stored kept held saved managed sent available same
`);
const AFTER_THE_VERB = anyOf(`
  the your a an in on at by from with as to it up for below above vault keepass runbook wiki noc ops on-call helpdesk
`);
/** Password managers, and tickets such as OPS-1234. */
const PLACE = /^(1Password|KeePass(XC)?|LastPass|HashiCorp|CyberArk|[A-Z]{2,10}-\d+)\W?$/;

/** As in `token=expired`: it tells the state of a secret. */
export function isState(value: string): boolean {
  return STATES.has(value.toLowerCase().replace(/[.,;]$/, ''));
}

/** As in `Password: ask the on-call lead`: it tells where a secret is, and no word of it looks like one. */
export function isInstruction(value: string): boolean {
  const words = value.split(/\s+/);
  const [verb = '', next = ''] = words.map((word) => word.toLowerCase());
  const isPlain = words.every((word) => PLACE.test(word) || !looksRandom(word));
  return INSTRUCTION_VERBS.has(verb) && (AFTER_THE_VERB.has(next) || PLACE.test(words[1] ?? '')) && isPlain;
}

/** Unlike a word, a number or an address: letters mixed with digits, symbols or inner capitals. */
export function looksRandom(value: string): boolean {
  const word = value.replace(/^[('"`]|[.,:;!?)'"`]{1,3}$/g, '');
  if (word.length < 6 || !/[a-z]/i.test(word) || /^(sha|md|aes|rsa|ssh|ed|ecdsa)-?\d|:\/\//i.test(word))
    return false;
  return /[\d!@#$%^&*+]|[a-z][A-Z]/.test(word);
}

/** A network device prints little prose, so there a plain word after a keyword is a secret too. */
export function isLikelySecret(value: string, onNetworkDevice: boolean): boolean {
  return isNotProse(value) && (onNetworkDevice || looksRandom(value));
}

const DEFAULTS = anyOf(`
  access admin administrator ansible arista backup changeme cisco community config console cumulus debian
  default deploy device docker extreme firewall guest huawei internal juniper letmein linux local localhost
  manager master mikrotik monitor monitoring mysql nagios netadmin netops network nocturne operator oracle
  passwd postgres private public readonly readwrite remote root router secret secure security server service
  snmp support switch system test testing ubuntu vagrant welcome write zabbix password
`);

/**
 * The value is so short or common that hiding it everywhere would make text unreadable, and would reveal the
 * value.
 */
export function isEverydayWord(value: string): boolean {
  const word = value.toLowerCase();
  const isShort = value.length < 4 || /^([a-z]{4,5}|\d{4,5})$/.test(word);
  return isShort || DEFAULTS.has(word) || !isNotProse(word);
}
