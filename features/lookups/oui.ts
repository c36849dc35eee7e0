import type { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { asIp, asMac } from '../../core/common/network-names';
import { vendorOf } from '../inventory';
import type { ouiAnswer } from './schemas';

/** Addresses that belong to a protocol, and say nothing of who made the device. */
const WELL_KNOWN: [prefix: string, note: string][] = [
  ['ff:ff:ff:ff:ff:ff', 'Broadcast'],
  ['00:00:5e:00:01', 'A VRRP or CARP virtual router; the last byte is its id'],
  ['00:00:5e:00:02', 'A VRRP virtual router for IPv6; the last byte is its id'],
  ['00:00:0c:07:ac', 'An HSRP virtual router; the last byte is its group'],
  ['00:00:0c:9f:f', 'An HSRP version 2 virtual router'],
  ['01:00:5e', 'IPv4 multicast'],
  ['33:33', 'IPv6 multicast'],
  ['52:54:00', 'Locally administered; the default of QEMU and KVM'],
];

function noteOn(mac: string): string | undefined {
  const known = WELL_KNOWN.find(([prefix]) => mac.startsWith(prefix));
  if (known) return known[1];
  const firstByte = Number.parseInt(mac.slice(0, 2), 16);
  if (firstByte & 1) return 'Multicast';
  return firstByte & 2 ? 'Locally administered: random, virtual or set by hand' : undefined;
}

function asPrefix(text: string): string | undefined {
  const digits = text.toLowerCase().replace(/[:. -]/g, '');
  const isWholeBytes =
    text
      .split(/[:. -]/)
      .slice(0, -1)
      .every((group) => group.length % 2 === 0) && !asIp(text);
  return isWholeBytes && /^[\da-f]{6,12}$/.test(digits) ? digits.replace(/(..)(?=.)/g, '$1:') : undefined;
}

export async function lookUpOui(text: string): Promise<z.output<typeof ouiAnswer>> {
  const mac = asMac(text) ?? asPrefix(text);
  if (!mac) throw new Refusal('invalid', 'mac: give a MAC address, or at least its first three bytes');
  return { mac, vendor: await vendorOf(mac), note: noteOn(mac) };
}
