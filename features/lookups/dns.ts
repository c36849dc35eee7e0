import { Resolver } from 'node:dns/promises';
import type { z } from 'zod';
import { isWithinDomain, registeredDomain } from '../../core/common/domains';
import { Refusal } from '../../core/common/errors';
import { unlessAborted } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { trustedDomains } from '../../engine/gate/allowed-hosts';
import type { Assessment, Context } from '../../engine/gate/operation';
import type { dnsAnswer, dnsRequest, RecordType } from './schemas';
import { dnsServers } from './settings';
import { addressBehind, asAddress, asName, isPublic, reversed } from './subjects';

type Request = z.output<typeof dnsRequest>;
type Answer = z.output<typeof dnsAnswer>;

const FAILURES: Record<string, string> = {
  ETIMEOUT: 'did not answer',
  ECONNREFUSED: 'could not be reached',
  ESERVFAIL: 'answered SERVFAIL',
  EREFUSED: 'answered REFUSED',
};

/** The fields of each structured record, in the order of a zone file. */
const FIELDS: Partial<Record<RecordType, string[]>> = {
  MX: ['priority', 'exchange'],
  NAPTR: ['order', 'preference', 'flags', 'service', 'regexp', 'replacement'],
  SOA: ['nsname', 'hostmaster', 'serial', 'refresh', 'retry', 'expire', 'minttl'],
  SRV: ['priority', 'weight', 'port', 'name'],
};

function questionOf({ name, type }: Request): { name: string; types: RecordType[] } {
  const address = asAddress(name);
  if (!address) return { name: asName(name, 'name'), types: type ? [type] : ['A', 'AAAA'] };
  if (type && type !== 'PTR')
    throw new Refusal('invalid', `type: an address has only PTR records, not ${type}`);
  return {
    name: `${reversed(address)}.${address.kind() === 'ipv4' ? 'in-addr' : 'ip6'}.arpa`,
    types: ['PTR'],
  };
}

/** Whether the name is in a zone that no outside party can own. */
function isInternal(name: string): boolean {
  const address = addressBehind(name);
  return address ? !isPublic(address) : registeredDomain(name) === null;
}

/** The servers that may be asked about a name: for an internal one, only those with a private address. */
export function serversFor(name: string, servers: string[]): string[] {
  if (!isInternal(name)) return servers;
  const inside = servers.filter((server) => {
    const address = asAddress(server) ?? asAddress(server.replace(/:\d+$/, ''));
    return address && !isPublic(address);
  });
  if (inside.length > 0) return inside;
  throw new Refusal(
    'invalid',
    `${name} is internal, and is not sent to a public resolver. Add your own to ${dnsServers.name}.`,
  );
}

async function resolverFor(db: Db, name: string): Promise<Resolver> {
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  const named = await readSetting(db, dnsServers);
  resolver.setServers(serversFor(name, named.length > 0 ? named : resolver.getServers()));
  return resolver;
}

function textOf(type: RecordType, record: string | object): string {
  if (typeof record === 'string') return record;
  if (Array.isArray(record)) return record.join('');
  const { critical, type: _, ...fields } = record as Record<string, unknown>;
  if (type === 'CAA') return [critical, ...Object.entries(fields).flat()].join(' ');
  return (FIELDS[type] ?? []).map((field) => (fields[field] === '' ? '""' : fields[field])).join(' ');
}

async function recordsOf(resolver: Resolver, name: string, type: RecordType): Promise<Answer['records']> {
  if (type === 'A' || type === 'AAAA') {
    const addresses = await resolver[type === 'A' ? 'resolve4' : 'resolve6'](name, { ttl: true });
    return addresses.map(({ address, ttl }) => ({ type, value: address, ttl }));
  }
  const answer = await resolver.resolve(name, type);
  const records: (string | object)[] = Array.isArray(answer) ? answer : [answer];
  return records.map((record) => ({ type, value: textOf(type, record) }));
}

/** A name that does not exist is a normal answer. A resolver failure is an error. */
export async function resolve({ db, signal }: Context, name: string, types: RecordType[]): Promise<Answer> {
  const resolver = await resolverFor(db, name);
  let status: Answer['status'] = 'no-records';
  const noneOrRefusal = ({ code = '' }: NodeJS.ErrnoException): [] => {
    if (code === 'ENOTFOUND') status = 'no-such-name';
    else if (code !== 'ENODATA')
      throw new Refusal(
        'unavailable',
        `Asked for ${name}, the resolver ${FAILURES[code] ?? `failed with ${code}`}`,
      );
    return [];
  };
  const asking = Promise.all(types.map((type) => recordsOf(resolver, name, type).catch(noneOrRefusal)));
  const records = (await unlessAborted(asking, signal).finally(() => resolver.cancel())).flat();
  return { name, status: records.length > 0 ? 'found' : status, records };
}

export function lookUpDns(context: Context, request: Request): Promise<Answer> {
  const { name, types } = questionOf(request);
  return resolve(context, name, types);
}

/** A query reaches the owner of the name's zone, so a name that a model chooses could leak data to anyone. */
export async function assessDns({ db }: Context, request: Request): Promise<Assessment> {
  const { name } = questionOf(request);
  // The gate checks an address itself, but the address's reverse zone may also be trusted.
  const isTrusted = (await readSetting(db, trustedDomains)).some((domain) => isWithinDomain(name, domain));
  if (isTrusted || isInternal(name)) return { effect: 'read' };
  return {
    effect: 'read',
    contacts: [{ host: asAddress(request.name)?.toString() ?? name, kind: 'lookup' }],
  };
}
