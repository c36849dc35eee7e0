import { allDefinitions, readersOf } from '../../core/platforms';
import type { SystemFacts } from '../../core/platforms/types/readers';
import { json } from '../../core/store/sql';
import { type InventoryPart, snmpTextOf } from './part';

const SYS_DESCR = '1.3.6.1.2.1.1.1';
const SYS_OBJECT_ID = '1.3.6.1.2.1.1.2';
const SYS_NAME = '1.3.6.1.2.1.1.5';

const VENDORS = new Map(allDefinitions().map(({ enterprise }) => [enterprise?.number, enterprise?.vendor]));

export const system: InventoryPart<SystemFacts> = {
  name: 'system',
  commands: readersOf('system'),
  async snmp(walk) {
    const scalar = async (oid: string): Promise<string | undefined> => snmpTextOf((await walk(oid)).get('0'));
    const osVersion = (await scalar(SYS_DESCR))?.split(/[\r\n]/)[0];
    const enterprise = Number((await scalar(SYS_OBJECT_ID))?.split('.')[6]);
    return osVersion
      ? [{ osVersion, hostname: await scalar(SYS_NAME), vendor: VENDORS.get(enterprise) }]
      : [];
  },
  // SNMP knows fewer facts than a command does, so a fact that is missing keeps its stored value.
  async store(tx, nodeId, rows) {
    await tx.prepared.defer`
      insert into node_facts as known
      select ${nodeId}, * from jsonb_to_recordset(${json(rows)})
        as told(hostname text, vendor text, model text, serial text, "osVersion" text)
      on conflict (node_id) do update set
        hostname = coalesce(excluded.hostname, known.hostname), vendor = coalesce(excluded.vendor, known.vendor),
        model = coalesce(excluded.model, known.model), serial = coalesce(excluded.serial, known.serial),
        os_version = excluded.os_version`;
  },
};
