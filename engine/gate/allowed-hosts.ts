import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { DOMAIN, isWithinDomain } from '../../core/common/domains';
import { defineSetting } from '../../core/store/settings';

const isHostPattern = (entry: string): boolean =>
  entry === '*' || isIP(entry) !== 0 || ipaddr.isValidCIDR(entry) || DOMAIN.test(entry.replace(/^\*\./, ''));

export const allowedHosts = defineSetting<string[]>({
  name: 'SSH.AllowedHosts',
  description:
    'Outside hosts that a command may contact without approval: names, *.domains, addresses and networks. * stands for all',
  schema: z
    .array(
      z
        .string()
        .max(253)
        .refine(
          isHostPattern,
          'Give a host such as status.example.com, *.example.com or 203.0.113.0/24, or *',
        ),
    )
    .max(1000),
  default: [],
});

export const trustedDomains = defineSetting<string[]>({
  name: 'Lookups.TrustedDomains',
  description: 'Domains in which a model may look names up without approval. * stands for all',
  schema: z
    .array(
      z
        .string()
        .max(253)
        .refine((domain) => domain === '*' || DOMAIN.test(domain), 'Give a domain such as example.com, or *'),
    )
    .max(1000),
  default: [],
});

/** Whether an entry of `SSH.AllowedHosts` covers a host. */
export function covers(entry: string, host: string): boolean {
  if (entry === '*') return true;
  if (!isIP(host))
    return entry.startsWith('*.') ? isWithinDomain(host, entry.slice(2)) : host === entry.toLowerCase();
  const cidr = isIP(entry) ? `${entry}/${isIP(entry) === 4 ? 32 : 128}` : entry;
  if (!ipaddr.isValidCIDR(cidr)) return false;
  const [address, network] = [ipaddr.process(host), ipaddr.parseCIDR(cidr)];
  return address.kind() === network[0].kind() && address.match(network);
}
