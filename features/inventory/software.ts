import { readersOf } from '../../core/platforms';
import type { TextFields } from '../../core/platforms/shared/text';
import type { SoftwarePackage } from '../../core/platforms/types/readers';
import { json } from '../../core/store/sql';
import { type InventoryPart, snmpTextOf } from './part';

const HR_SW_INSTALLED_NAME = '1.3.6.1.2.1.25.6.3.1.2';

/** Net-SNMP joins name, version and architecture with `_` for dpkg, and name, version and release with `-` for RPM. */
function splitPackage(text: string): TextFields {
  const dpkg = /^(?<name>[^_ ]+)_(?<version>\d[^_]*)_[^_]+$/;
  const rpm = /^(?<name>\S+)-(?<version>\d[^-]*-[^-]+)$/;
  return (dpkg.exec(text) ?? rpm.exec(text))?.groups ?? { name: text };
}

export const software: InventoryPart<SoftwarePackage> = {
  name: 'software',
  commands: readersOf('software'),
  snmp: async (walk) =>
    [...(await walk(HR_SW_INSTALLED_NAME)).values()].map((value) => splitPackage(snmpTextOf(value) ?? '')),
  async store(tx, nodeId, rows) {
    await tx.run`delete from software_packages where node_id = ${nodeId}`;
    await tx.run`
      insert into software_packages (node_id, name, version)
      select distinct ${nodeId}::integer, name, version
      from jsonb_to_recordset(${json(rows)}) as told(name text, version text)
      where name <> '' order by name`;
  },
};
