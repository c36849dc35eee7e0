import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import type { WhoisAnswer } from './schemas';

const MAX_LISTED = 12;

// Registries do not always follow RFC 9083. A malformed member is left out, and the rest of the record is used.
const text = z
  .string()
  .min(1)
  .transform((value) => shorten(value, 200))
  .optional()
  .catch(undefined);
const number = z.number().optional().catch(undefined);

function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((all) => all.flatMap((one) => item.safeParse(one).data ?? []));
}

/** A jCard property is its name, its parameters, its type and its value. */
const property = z.array(z.unknown()).transform(([name, , , value]) => ({ name, value: text.parse(value) }));

const entity = z.object({
  handle: text,
  roles: listOf(z.string().max(50)),
  vcardArray: z
    .tuple([z.string(), listOf(property)])
    .optional()
    .catch(undefined),
});

const record = z.object({
  objectClassName: z.string(),
  handle: text,
  name: text,
  ldhName: text,
  country: text,
  startAddress: text,
  endAddress: text,
  startAutnum: number,
  endAutnum: number,
  status: listOf(text),
  nameservers: listOf(z.object({ ldhName: text })),
  events: listOf(z.object({ eventAction: z.string().max(50), eventDate: z.string().max(50) })),
  // The abuse contact is usually nested in the registrar or the holder.
  entities: listOf(entity.extend({ entities: listOf(entity) })),
});

type Contact = NonNullable<WhoisAnswer['contacts']>[number];

function contactOf({ handle, roles, vcardArray }: z.output<typeof entity>): Contact {
  const stated = (wanted: string): string | undefined =>
    vcardArray?.[1].find(({ name }) => name === wanted)?.value;
  return {
    roles,
    name: stated('fn') ?? stated('org') ?? handle,
    email: stated('email'),
    phone: stated('tel')?.replace(/^tel:/, ''),
  };
}

function listed<Item>(items: (Item | undefined)[]): Item[] | undefined {
  const present = items.filter((item) => item !== undefined);
  return present.length > 0 ? present.slice(0, MAX_LISTED) : undefined;
}

/** The useful parts of an RDAP record, without its notices and links. */
export function summariseRdapRecord(body: unknown, registry: string): Omit<WhoisAnswer, 'query'> {
  if (body === undefined) return { registry, found: false };
  const { data } = record.safeParse(body);
  if (!data)
    throw new Refusal('unavailable', `${registry} answered with something other than an RDAP record`);
  const range = listed([data.startAddress ?? data.startAutnum, data.endAddress ?? data.endAutnum]);
  const contacts = data.entities.flatMap((outer) => [outer, ...outer.entities]).map(contactOf);
  const isKey = ({ roles }: Contact): number =>
    Number(roles.some((role) => ['registrant', 'registrar', 'abuse'].includes(role)));
  const events = listed(data.events.map(({ eventAction, eventDate }) => [eventAction, eventDate]));
  return {
    registry,
    found: true,
    handle: data.handle,
    name: data.name ?? data.ldhName?.toLowerCase(),
    range: range && [...new Set(range)].join(' - '),
    country: data.country,
    status: listed(data.status),
    nameservers: listed(data.nameservers.map(({ ldhName }) => ldhName?.toLowerCase())),
    events: events && Object.fromEntries(events),
    contacts: listed(contacts.sort((a, b) => isKey(b) - isKey(a))),
  };
}
