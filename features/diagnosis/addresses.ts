import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';

/** An address is a prefix of full length. */
interface Prefix {
  bits: number;
  length: number;
  address: bigint;
}

const parsed = new LRUCache<string, { prefix?: Prefix }>({ max: 50_000 });

function parse(text: string): Prefix | undefined {
  const [address = '', length] = text.split('/');
  if (!ipaddr.IPv4.isValidFourPartDecimal(address) && !ipaddr.IPv6.isValid(address)) return undefined;
  const bytes = ipaddr.parse(address).toByteArray();
  const bits = bytes.length * 8;
  const prefix = {
    bits,
    length: Number(length ?? bits),
    address: BigInt(`0x${Buffer.from(bytes).toString('hex')}`),
  };
  return Number.isInteger(prefix.length) && prefix.length >= 0 && prefix.length <= bits ? prefix : undefined;
}

function prefixOf(text: string): Prefix | undefined {
  if (!parsed.has(text)) parsed.set(text, { prefix: parse(text) });
  return parsed.get(text)?.prefix;
}

export function isAddress(text: string): boolean {
  return prefixOf(text) !== undefined;
}

export function lengthOf(prefix: string): number {
  return prefixOf(prefix)?.length ?? 0;
}

export function hostOf(prefix: string): string {
  return prefix.split('/')[0] ?? prefix;
}

/** Whether `inner`, an address or a prefix, lies wholly inside `outer`. */
export function contains(outer: string, inner: string): boolean {
  const [big, small] = [prefixOf(outer), prefixOf(inner)];
  if (!big || !small || big.bits !== small.bits || big.length > small.length) return false;
  const hostBits = BigInt(big.bits - big.length);
  return big.address >> hostBits === small.address >> hostBits;
}

export function overlaps(one: string, other: string): boolean {
  return contains(one, other) || contains(other, one);
}

/** `10.0.1.0/24` for `10.0.1.7/24`. */
export function subnetOf(text: string): string {
  if (!text.includes('/') || !isAddress(text)) return text;
  const family = text.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
  return `${family.networkAddressFromCIDR(text)}/${lengthOf(text)}`;
}

/** False for loopback, link-local and multicast addresses, which every node may have. */
export function isRoutable(text: string): boolean {
  const local = [
    '127.0.0.0/8',
    '169.254.0.0/16',
    '224.0.0.0/3',
    '0.0.0.0',
    '::/127',
    'fe80::/10',
    'ff00::/8',
  ];
  return isAddress(text) && !local.some((range) => contains(range, hostOf(text)));
}

/** The addresses and prefixes that a text mentions. */
export function addressesIn(text: string): string[] {
  const v4 = text.match(/(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?(?!\.?\d)/g) ?? [];
  const v6 = text.match(/(?<![\w:])[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?:\/\d{1,3})?/gi) ?? [];
  return [...new Set([...v4, ...v6].filter(isAddress))];
}
