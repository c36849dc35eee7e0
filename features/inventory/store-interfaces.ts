import { Refusal } from '../../core/common/errors';
import { portKey } from '../../core/common/network-names';
import { lockTree } from '../../core/estate/tree';
import type { Interface } from '../../core/platforms/types/readers';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';

const MAX_INTERFACES = 10_000;
const ABSENT_DAYS = 7;

/** Gives each interface an object. An existing object is reused even if its name is spelled differently. */
export async function storeInterfaces(tx: Db, nodeId: number, rows: Interface[]): Promise<void> {
  if (rows.length > MAX_INTERFACES)
    throw new Refusal('too-large', `It has over ${MAX_INTERFACES} interfaces`);
  const reported = new Map<string, Interface>();
  for (const row of rows) {
    const name = row.name.replace(/\p{Cc}/gu, '').slice(0, 255);
    const same = reported.get(portKey(name));
    if (same) same.addresses.push(...row.addresses);
    else if (name) reported.set(portKey(name), { ...row, name, addresses: [...row.addresses] });
  }

  const known = await objectsByKey(tx, nodeId);
  const newNames = [...reported].filter(([key]) => !known.has(key)).map(([, { name }]) => name);
  for (const { id, name } of await addObjects(tx, nodeId, newNames)) known.set(portKey(name), id);

  const details = [...reported].map(([key, row]) => ({ ...row, key, id: known.get(key) }));
  // Some commands do not print the MAC address, so keep an address that was read by SNMP.
  await tx.prepared.defer`
    insert into interface_details as known (object_id, key, state, description, mac, addresses)
    select * from jsonb_to_recordset(${json(details)})
      as told(id integer, key text, state text, description text, mac macaddr, addresses inet[])
    where id is not null
    on conflict (object_id) do update set
      state = excluded.state, description = excluded.description, addresses = excluded.addresses,
      mac = coalesce(excluded.mac, known.mac), seen_at = now()`;
  if ([...known.keys()].every((key) => reported.has(key))) return;
  await tx.run`
    update interface_details set state = 'absent'
    from objects where id = object_id and parent_id = ${nodeId} and key <> all(${[...reported.keys()]})`;
  await dropShortLived(tx, nodeId);
}

async function addObjects(tx: Db, nodeId: number, names: string[]): Promise<{ id: number; name: string }[]> {
  if (names.length === 0) return [];
  await lockTree(tx);
  return tx.prepared.all<{ id: number; name: string }>`
    insert into objects (id, class, name, parent_id, path, managed) overriding system value
    select fresh.id, 'interface', fresh.name, node.id, node.path || fresh.id, node.managed
    from objects node, (
      select name, nextval((select pg_get_serial_sequence('objects', 'id')::regclass))::integer as id
      from unnest(${names}::text[]) as name) fresh
    where node.id = ${nodeId}
    on conflict do nothing returning id, name`;
}

/** An object that a person renamed is still known by its key. */
async function objectsByKey(tx: Db, nodeId: number): Promise<Map<string, number>> {
  const rows = await tx.prepared.all<{ id: number; name: string; key: string | null }>`
    select id, name, (select key from interface_details where object_id = id) as key
    from objects where parent_id = ${nodeId} order by key nulls first`;
  return new Map(rows.map(({ id, name, key }) => [key ?? portKey(name), id]));
}

/**
 * Containers and dial-in sessions get a new interface each time, so those are deleted. Others stay until a user deletes
 * them.
 */
async function dropShortLived(tx: Db, nodeId: number): Promise<void> {
  await tx.run`
    delete from objects using interface_details
    where id = object_id and parent_id = ${nodeId} and state = 'absent'
      and seen_at < now() - make_interval(days => ${ABSENT_DAYS})
      and key ~ '^(veth|cali|lxc|vnet|tap|br-|<?ppp)' and objects.description = '' and tags = '{}'
      and not exists (select from alarms where alarms.object_id = objects.id)`;
}
