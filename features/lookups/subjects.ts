import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { Refusal } from '../../core/common/errors';
import { asIp } from '../../core/common/network-names';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

const MAX_AS_NUMBER = 2 ** 32 - 1;
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Reserved, for documentation and for private use. */
const UNREGISTERED_AS_NUMBERS = [
  [0, 0],
  [23_456, 23_456],
  [64_496, 131_071],
  [4_200_000_000, MAX_AS_NUMBER],
] as const;

export function asAddress(text: string): Address | undefined {
  const address = asIp(text);
  return address === undefined ? undefined : ipaddr.process(address);
}

export function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
}

/**
 * The part of an address that is sent to an outside service. The host half of an IPv6 address is left out for privacy.
 */
export function publicPart(address: Address): Address {
  if (!isPublic(address))
    throw new Refusal('invalid', `${address} is a private or reserved address, so it is not sent outside`);
  return address.kind() === 'ipv4' ? address : ipaddr.IPv6.networkAddressFromCIDR(`${address}/64`);
}

/** The address's labels, in the order that reverse zones use. */
export function reversed(address: Address): string {
  const bytes = address.toByteArray();
  const labels = address.kind() === 'ipv4' ? bytes : [...Buffer.from(bytes).toString('hex')];
  return labels.reverse().join('.');
}

/** The first address that a name under in-addr.arpa or ip6.arpa stands for. */
export function addressBehind(name: string): Address | undefined {
  const [zone, family, ...labels] = name.split('.').reverse();
  if (zone !== 'arpa') return undefined;
  if (family === 'in-addr') return asAddress([...labels, 0, 0, 0, 0].slice(0, 4).join('.'));
  const digits = labels.join('').padEnd(32, '0').slice(0, 32);
  return family === 'ip6' ? asAddress(digits.replace(/(.{4})(?=.)/g, '$1:')) : undefined;
}

/** In lower case and ASCII, without a final dot. */
export function asName(text: string, field: string): string {
  const name = /[\s/?#\\%]/.test(text) ? '' : domainToASCII(text.replace(/\.$/, ''));
  const isName = name.length <= 253 && name.split('.').every((label) => /^[\w-]{1,63}$/.test(label));
  // A URL parser reads 10.1 or 15169 as an address.
  if (isName && !asAddress(name)) return name;
  throw new Refusal('invalid', `${field}: give a domain name or a whole IP address`);
}

/** Reads `15169`, `AS15169` and the dotted `AS3.10`. It refuses a number that no registry has. */
export function publicAsNumber(text: string): number | undefined {
  const [, high = '0', low] = /^(?:asn? ?(?:(\d+)\.)?)?(\d+)$/i.exec(text) ?? [];
  if (low === undefined) return undefined;
  const number = Number(high) * 65_536 + Number(low);
  if (number > MAX_AS_NUMBER || (high !== '0' && Number(low) > 65_535))
    throw new Refusal('invalid', `${text} is too large for an AS number`);
  if (UNREGISTERED_AS_NUMBERS.some(([first, last]) => number >= first && number <= last))
    throw new Refusal('invalid', `AS${number} is a private or reserved number, so it is not sent outside`);
  return number;
}
