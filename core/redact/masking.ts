import { isIPv4, isIPv6 } from 'node:net';
import { keyedHash } from './placeholder';

export interface MaskerOptions {
  /** The key from which aliases are derived. Every worker with this key makes the same aliases. */
  key: Buffer;
  addresses: boolean;
  hostNames?: string[];
}

/** Each alias with the value that it stands for. */
export type AliasPairs = Record<string, string>;

export interface Masker {
  mask(text: string): { text: string; pairs: AliasPairs };
}

const ALIAS_DIGITS = 12;
const ALIAS = /(?:ip6?|host)-[0-9a-f]{12}/g;

/** A word may also start after `\n` or `\t` in a JSON string. */
const WORD = /\\[nrt]|\w[\w.-]*/g;
/** Four numbers, or five where the last is tcpdump's port; more make an OID. */
const IPV4 = /(?<!\d\.?)\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d{1,5}\.\d)/g;
const IPV6 = /(?<=^|\W|\\[nrt])(?<!\\)(?:[0-9a-f]{1,4}:|::){1,8}(?::?[0-9a-f]{1,4}|:){0,8}(?!\w|\.\d)/gi;
/**
 * Netmasks, wildcards, loopback, multicast and the root of the MIB tree identify no host, so they are not
 * masked.
 */
const ANONYMOUS = /^(0|127|22[4-9]|2[3-5]\d)\.|^1\.3\.6\.1$|^::(1|ffff)?$|^ff\w\w:/i;

export function createMasker({ key, addresses, hostNames = [] }: MaskerOptions): Masker {
  const names = new Set(hostNames.map((name) => name.toLowerCase()));

  return {
    mask(text) {
      const pairs: AliasPairs = {};
      function alias(kind: string, value: string): string {
        const name = `${kind}-${keyedHash(key, `alias ${value}`, ALIAS_DIGITS)}`;
        pairs[name] = value;
        return name;
      }
      function maskHost(word: string): string {
        const name = word.replace(/\.{1,3}$/, '');
        const lower = name.toLowerCase();
        const isKnown = names.has(lower) || names.has(lower.split('.', 1)[0] ?? '');
        return isKnown ? alias('host', name) + word.slice(name.length) : word;
      }
      const maskAddress = (kind: string, isAddress: (text: string) => boolean) => (found: string) =>
        isAddress(found) && !ANONYMOUS.test(found) ? alias(kind, found) : found;

      let masked = names.size > 0 ? text.replace(WORD, maskHost) : text;
      if (addresses) {
        masked = masked.replace(IPV6, maskAddress('ip6', isIPv6)).replace(IPV4, maskAddress('ip', isIPv4));
      }
      return { text: masked, pairs };
    },
  };
}

/** An alias that is not among the pairs stays as it is. */
export function restore(text: string, pairs: AliasPairs): string {
  return text.replace(ALIAS, (alias) => pairs[alias] ?? alias);
}
