import { isIPv6 } from 'node:net';
import { objectChanges } from '../../core/estate/object-input';
import { definitionOf, INTERACTIVE_PLATFORMS, type Platform } from '../../core/platforms';
import { type Hop, type Remarks, refuseAt } from './inventory';

/** The first match wins. Linux comes last, so that "Cisco IOS on Linux" is not taken for Linux. */
const MATCH_ORDER: Platform[] = [...INTERACTIVE_PLATFORMS, 'linux'];

/** Returns the platform of the first known name. If there is none, the platform is detected at the first login. */
export function platformNamed(names: string[], line: number, remarks: Remarks): Platform | undefined {
  for (const name of names) {
    const words = name
      .toLowerCase()
      .replace(/[\W_]+/g, ' ')
      .trim();
    const match = MATCH_ORDER.find((platform) => definitionOf(platform).importedAs.test(words));
    if (match) return match;
  }
  if (names[0]) remarks.note(line, `"${names[0]}" is not a known platform, so none is set`);
  return undefined;
}

export function isAddress(text: string): boolean {
  return objectChanges.shape.address.safeParse(text).success;
}

/** Returns NaN if the text is not a whole number. The check of each entry reports that later. */
export function portOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  return /^\d+(\.0+)?$/.test(text) ? Number(text) : Number.NaN;
}

/** `host`, `host:22`, `[2001:db8::1]:22` or a bare IPv6 address. */
export function splitPort(text: string): { host: string; port?: number } {
  if (isIPv6(text)) return { host: text };
  const [, host = text, port] = /^(.*):(\d+)$/.exec(text) ?? [];
  const inBrackets = /^\[(.*)\]$/.exec(host)?.[1] ?? '';
  return { host: isIPv6(inBrackets) ? inBrackets : host, port: portOf(port) };
}

export function inventoryLines(text: string): { line: number; text: string }[] {
  return text.split('\n').map((content, index) => ({ line: index + 1, text: content.trim() }));
}

const WORD_PART = /(\s+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/y;

/** Splits as a shell would. A `#` at the start of a word begins a comment. */
export function shellWords(text: string, line: number): string[] {
  const words: string[] = [];
  let inWord = false;
  for (WORD_PART.lastIndex = 0; WORD_PART.lastIndex < text.length; ) {
    const [, space, single, double, escaped, bare] =
      WORD_PART.exec(text) ?? refuseAt(line, 'a quotation mark is not closed');
    if (!inWord && bare?.startsWith('#')) break;
    const part = single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped ?? bare;
    if (part !== undefined) words.push((inWord ? words.pop() : '') + part);
    inWord = !space;
  }
  return words;
}

/** The value of `ProxyJump`: `[user@]host[:port]`, with commas between several. */
export function hopsOf(proxyJump: string): Hop[] {
  if (proxyJump.toLowerCase() === 'none') return [];
  return proxyJump.split(',').map((given) => {
    const hop = given.trim().replace(/^ssh:\/\//, '');
    const at = hop.lastIndexOf('@');
    return { ...splitPort(hop.slice(at + 1)), username: at > 0 ? hop.slice(0, at) : undefined };
  });
}

/** The options of ssh that take a value. */
const TAKES_VALUE = /^-[1246AaCfGgKkMNnqsTtVvXxYy]*([BbcDEeFIiJLlmOoPpQRSWw])(.*)$/;

/** Splits the arguments of ssh into options, as `[letter, value]`, and the rest. */
export function sshArguments(words: string[]): { options: [string, string][]; operands: string[] } {
  const options: [string, string][] = [];
  const operands: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const [, letter, attached] = TAKES_VALUE.exec(word) ?? [];
    if (letter) options.push([letter, attached || (words[++index] ?? '')]);
    else if (!word.startsWith('-')) operands.push(word);
  }
  return { options, operands };
}

/** `ssh -W %h:%p bastion` and `ssh bastion nc %h %p` are jumps. Undefined for any other command. */
export function hopsOfProxyCommand(words: string[]): Hop[] | undefined {
  const [program = '', ...rest] = words;
  if (program.toLowerCase() === 'none') return [];
  const { options, operands } = sshArguments(rest);
  const option = new Map(options);
  const [target, ...remote] = operands;
  const forwards =
    /^\[?%h\]?:%p$/.test(option.get('W') ?? '') || /^(nc|ncat|netcat) %h %p$/.test(remote.join(' '));
  if (!/(^|\/)ssh$/.test(program) || !target || !forwards || option.has('J')) return undefined;
  return hopsOf(target).map((hop) => ({
    host: hop.host,
    port: portOf(option.get('p')) ?? hop.port,
    username: option.get('l') ?? hop.username,
  }));
}

const ALGORITHM_OPTION = /^(kexalgorithms|ciphers|macs|hostkeyalgorithms)$/;
const LEGACY_ALGORITHM = /^diffie-hellman-.*-sha1$|-cbc$|^hmac-(md5|sha1-96)|^ssh-dss$/;

/** Whether ssh options, by lower-case name, turn on an algorithm that is not offered by default. */
export function enablesLegacy(options: [name: string, value: string][]): true | undefined {
  const lists = options.filter(([name, value]) => ALGORITHM_OPTION.test(name) && !value.startsWith('-'));
  const names = lists.flatMap(([, value]) => value.replace(/^[+^]/, '').split(','));
  return names.some((name) => LEGACY_ALGORITHM.test(name)) || undefined;
}
