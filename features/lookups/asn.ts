import type { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { readSetting } from '../../core/store/settings';
import type { Context } from '../../engine/gate/operation';
import { resolve } from './dns';
import type { asnAnswer } from './schemas';
import { asnZone, namedService, rdapBootstrap } from './settings';
import { type Address, asAddress, publicAsNumber, publicPart, reversed } from './subjects';
import { lookUpWhois } from './whois';

type Answer = z.output<typeof asnAnswer>;
type System = Answer['systems'][number];

const MAX_ORIGINS = 10;

/** Each TXT record of the zone is a list of fields separated by `|`, and begins with a number. */
async function rowsAt(context: Context, labels: string): Promise<string[][]> {
  const name = `${labels}.${await namedService(context.db, asnZone)}`;
  const { records } = await resolve(context, name, ['TXT']);
  const rows = records.map(({ value }) => value.split('|').map((field) => field.trim()));
  if (rows.every(([numbers = '']) => /^\d[\d ]*$/.test(numbers))) return rows;
  throw new Refusal('unavailable', `${name} holds something other than AS numbers. Check ${asnZone.name}.`);
}

async function fromZone(context: Context, asn: number): Promise<System[]> {
  const rows = await rowsAt(context, `AS${asn}`);
  return rows.map(([, country, registry, , name]) => ({ asn, name, country, registry }));
}

async function fromRegistry(context: Context, asn: number): Promise<System[]> {
  const { found, name, country, registry } = await lookUpWhois(context, `AS${asn}`);
  return found ? [{ asn, name, country, registry }] : [];
}

/** Several systems may announce one prefix, and several prefixes may cover one address. */
async function originsOf(context: Context, address: Address): Promise<System[]> {
  const rows = await rowsAt(
    context,
    `${reversed(address)}.${address.kind() === 'ipv4' ? 'origin' : 'origin6'}`,
  );
  const lengthOf = (prefix: string): number => Number(prefix.split('/')[1]);
  const origins = rows
    .flatMap(([numbers = '', prefix = '']) =>
      numbers.split(/ +/).map((asn) => ({ asn: Number(asn), prefix })),
    )
    .sort((a, b) => lengthOf(b.prefix) - lengthOf(a.prefix))
    .slice(0, MAX_ORIGINS);
  return Promise.all(
    origins.map(async (origin) => ({ ...origin, ...(await fromZone(context, origin.asn))[0] })),
  );
}

export async function lookUpAsn(context: Context, text: string): Promise<Answer> {
  const address = asAddress(text);
  if (address) {
    const sent = publicPart(address);
    return { query: sent.toString(), systems: await originsOf(context, sent) };
  }
  const asn = publicAsNumber(text);
  if (asn === undefined) throw new Refusal('invalid', 'query: give an AS number or an IP address');
  const onlyRdap =
    !(await readSetting(context.db, asnZone)) && (await readSetting(context.db, rdapBootstrap));
  return { query: `AS${asn}`, systems: await (onlyRdap ? fromRegistry : fromZone)(context, asn) };
}
