import { z } from 'zod';

const RECORD_TYPES = ['A', 'AAAA', 'CAA', 'CNAME', 'MX', 'NAPTR', 'NS', 'PTR', 'SOA', 'SRV', 'TXT'] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

const subject = z.string().trim().min(1).max(255);

export const ouiRequest = z.object({
  mac: subject.describe('In any spelling, whole or its first three bytes'),
});
export const ouiAnswer = z.object({
  mac: z.string(),
  vendor: z.string().nullable(),
  note: z.string().optional(),
});

export const dnsRequest = z.object({
  name: subject.describe('A whole name, or an IP address for a reverse lookup'),
  type: z.enum(RECORD_TYPES).optional().describe('A and AAAA unless given'),
});
export const dnsAnswer = z.object({
  name: z.string(),
  status: z.enum(['found', 'no-such-name', 'no-records']),
  records: z.array(z.object({ type: z.enum(RECORD_TYPES), value: z.string(), ttl: z.int().optional() })),
});

export const whoisRequest = z.object({
  query: subject.describe('A domain, a public IP address or an AS number'),
});
export const whoisAnswer = z.object({
  query: z.string().describe('What the registry was asked'),
  registry: z.string(),
  found: z.boolean(),
  handle: z.string().optional(),
  name: z.string().optional(),
  range: z.string().optional(),
  country: z.string().optional(),
  status: z.array(z.string()).optional(),
  nameservers: z.array(z.string()).optional(),
  events: z.record(z.string(), z.string()).optional(),
  contacts: z
    .array(
      z.object({
        roles: z.array(z.string()),
        name: z.string().optional(),
        email: z.string().optional(),
        phone: z.string().optional(),
      }),
    )
    .optional(),
});
export type WhoisAnswer = z.output<typeof whoisAnswer>;

export const asnRequest = z.object({ query: subject.describe('An AS number or a public IP address') });
export const asnAnswer = z.object({
  query: z.string(),
  systems: z
    .array(
      z.object({
        asn: z.int(),
        name: z.string().optional(),
        prefix: z.string().optional().describe('The route that it announces for the address'),
        country: z.string().optional(),
        registry: z.string().optional(),
      }),
    )
    .describe('The most specific route first. Empty when nothing is announced or registered'),
});
