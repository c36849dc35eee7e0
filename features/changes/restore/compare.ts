import { quote } from '../../../core/devices/policy/verdict';
import { openBackup, withoutTimestamps } from '../../inventory';
import type { ChangeJob } from '../job';
import { commandsBetween } from './commands';

/** A restore must start from one backup and arrive at the other. Returns how the configuration differs, if it does. */
export async function compareWithBackup(
  { services, change, node }: ChangeJob,
  end: 'from' | 'to',
  configuration = '',
): Promise<string | undefined> {
  const backupId = change.plan.restore?.[end];
  if (backupId === undefined) return undefined;
  const backup = await openBackup(services, node.target.id, backupId);
  if (!backup) return `Backup ${backupId} is no longer kept.`;
  const missing = commandsBetween(configuration, withoutTimestamps(backup.text));
  if (missing.length === 0) return undefined;
  return end === 'from'
    ? `The configuration has changed since backup ${backupId}. Draft the restore again.`
    : `The configuration is not that of backup ${backupId}. It would still need ${quote(missing.map((line) => line.trim()).join(' | '))}.`;
}
