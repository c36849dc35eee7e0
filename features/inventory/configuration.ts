import { z } from 'zod';
import type { Vault } from '../../core/access/vault';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { CommandReader, InventoryPart } from './part';
import { withoutTimestamps } from './volatile';

const versionsKept = defineSetting({
  name: 'Backup.VersionsKept',
  description: "How many versions of each node's configuration are kept",
  schema: z.int().min(1).max(10_000),
  default: 100,
});

/** `whole` is found in every complete configuration, and not in a refusal that the device did not mark as one. */
function reading(command: string, whole: RegExp): CommandReader<string> {
  return { command, parse: (text) => (whole.test(text) ? [text] : []) };
}

const endsWithEnd = reading('show running-config', /^end$/m);

export const configuration: InventoryPart<string> = {
  name: 'configuration',
  commands: {
    ios: endsWithEnd,
    eos: endsWithEnd,
    frr: endsWithEnd,
    nxos: reading('show running-config', /^(?:version|hostname) /m),
    // Without the filter, a section that has `apply-flags omit` is shown as one line.
    junos: reading('show configuration | display omit', /^\}$/m),
    vrp: reading('display current-configuration', /^return$/m),
    routeros: reading('/export', /^\/[a-z]/m),
    exos: reading('show configuration', /^(?:# Module|configure) /m),
  },
  store: storeVersion,
};

async function storeVersion(tx: Db, nodeId: number, [text = '']: string[], vault: Vault): Promise<void> {
  const [latest] = await tx.column<Buffer>`
    select content from config_backups where node_id = ${nodeId} order by id desc limit 1`;
  if (!latest || withoutTimestamps(vault.open(latest)) !== withoutTimestamps(text)) {
    await tx.run`
      insert into config_backups (node_id, lines, content)
      values (${nodeId}, ${text.split('\n').length}, ${vault.seal(text)})`;
  }
  await tx.run`
    delete from config_backups where id in (
      select id from config_backups where node_id = ${nodeId}
      order by id desc offset ${await readSetting(tx, versionsKept)})`;
}
