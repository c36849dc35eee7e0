import type { Database } from '../../core/store/db';
import { Leases } from '../../core/store/leases';
import { startSlack } from '../../features/slack/service';
import { startApi } from '../support/api';
import { eventually } from '../support/eventually';
import { startWorkspace, TOKENS } from './workspace';

test('a process that loses its lease closes the socket, as another then opens one', async () => {
  const [api, slack] = await Promise.all([startApi(), startWorkspace()]);
  const standbyLeases = new Leases((api.db as Database).url);
  await api.admin.put('/v1/slack', { ...TOKENS, apiUrl: slack.apiUrl });
  const stops = [startSlack(api.services), startSlack({ ...api.services, leases: standbyLeases })];
  try {
    const first = await slack.socket();
    await slack.afterwardsReconnects(
      () => api.db.run`
        select pg_terminate_backend(pid) from pg_stat_activity
        where datname = current_database() and xact_start is null
          and pid in (select pid from pg_locks where locktype = 'advisory')`,
    );
    await eventually(() => first.readyState === first.CLOSED);
    expect(slack.openSockets()).toBe(1);
  } finally {
    await Promise.all(stops.map((stop) => stop()));
    slack.close();
    await standbyLeases.close();
    await api.close();
  }
});
