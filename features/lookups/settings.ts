import { Resolver } from 'node:dns';
import { z } from 'zod';
import { DOMAIN } from '../../core/common/domains';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting, type Setting } from '../../core/store/settings';

function isServer(server: string): boolean {
  // Node aborts the process on port 0, and wraps a port that is too large.
  const port = Number(/^(?:[\d.]+|\[.*\]):(\d+)$/.exec(server)?.[1] ?? 53);
  if (port < 1 || port > 65_535) return false;
  try {
    new Resolver().setServers([server]);
    return true;
  } catch {
    return false;
  }
}

export const dnsServers = defineSetting<string[]>({
  name: 'Lookups.DnsServers',
  description:
    "The resolvers that lookups ask, as address or address:port. If empty, the machine's own resolvers are used",
  schema: z
    .array(
      z
        .string()
        .max(64)
        .regex(/^[\da-f.:[\]]+$/i)
        .refine(isServer, 'Give an IP address, with or without a port'),
    )
    .max(5),
  default: [],
});

export const rdapBootstrap = defineSetting({
  name: 'Lookups.RdapBootstrap',
  description: "Where WHOIS finds the registries. IANA's is https://data.iana.org/rdap/. Off while empty",
  schema: z
    .string()
    .max(2000)
    .refine((url) => url === '' || (/^https?:/.test(url) && URL.canParse(url)), 'Give an HTTP or HTTPS URL'),
  default: '',
});

export const asnZone = defineSetting({
  name: 'Lookups.AsnZone',
  description:
    "The DNS zone that maps addresses to AS numbers. Team Cymru's is asn.cymru.com. Off while empty",
  schema: z
    .string()
    .max(150)
    .refine((zone) => zone === '' || DOMAIN.test(zone), 'Give a domain'),
  default: '',
});

/** No outside service is used until an admin has configured it. */
export async function namedService(db: Db, setting: Setting<string>): Promise<string> {
  const service = await readSetting(db, setting);
  if (service) return service;
  throw new Refusal(
    'conflict',
    `This lookup asks an outside service, so it is off until an admin sets ${setting.name}: ${setting.description}`,
  );
}
