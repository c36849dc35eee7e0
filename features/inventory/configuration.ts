import { z } from 'zod';
import type { Vault } from '../../core/access/vault';
import { readersOf } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { openCompressed, sealCompressed } from './compressed';
import type { InventoryPart } from './part';
import { withoutTimestamps } from './volatile';

const versionsKept = defineSetting({
  name: 'Backup.VersionsKept',
  description: "How many versions of each node's configuration are kept",
  schema: z.int().min(1).max(10_000),
  default: 100,
});

export const configuration: InventoryPart<string> = {
  name: 'configuration',
  commands: readersOf('configuration'),
  store: storeVersion,
};

async function storeVersion(tx: Db, nodeId: number, [text = '']: string[], vault: Vault): Promise<void> {
  const [latest] = await tx.column<Buffer>`
    select content from config_backups where node_id = ${nodeId} order by id desc limit 1`;
  if (!latest || withoutTimestamps(openCompressed(vault, latest)) !== withoutTimestamps(text)) {
    await tx.run`
      insert into config_backups (node_id, lines, content)
      values (${nodeId}, ${text.split('\n').length}, ${sealCompressed(vault, text)})`;
  }
  await tx.run`
    delete from config_backups where id in (
      select id from config_backups where node_id = ${nodeId}
      order by id desc offset ${await readSetting(tx, versionsKept)})`;
}
