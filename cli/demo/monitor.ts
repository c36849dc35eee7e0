import { setTimeout as sleep } from 'node:timers/promises';
import type { LinuxHost } from '../../lab/linux';
import type { ApiClient } from '../client';

/** Plays the monitoring that a team already has: it reports nginx going down and coming back. */
export async function monitorWebServers(
  client: ApiClient,
  hosts: LinuxHost[],
  signal: AbortSignal,
): Promise<void> {
  const firing = new Set<LinuxHost>();
  while (await sleep(250, true, { signal }).catch(() => false)) {
    for (const host of hosts) {
      const down = host.service('nginx').state !== 'active';
      if (down === firing.has(host)) continue;
      const alert = {
        name: 'HttpCheckFailed',
        node: host.name,
        severity: 'major',
        message: 'Port 80 does not answer',
      };
      await client.call('send-generic-alerts', { ...alert, status: down ? 'firing' : 'resolved' });
      if (!firing.delete(host)) firing.add(host);
    }
  }
}
