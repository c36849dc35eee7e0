import { clearAlarms, type NewAlarm, raiseAlarms } from '../../core/estate/alarms';
import { deliverNext } from '../../core/messages/deliver';
import { createRegistry } from '../../features';
import { sendNotice } from '../../features/messages';
import { sendPages } from '../../features/paging/job';
import { startReceiver } from '../messages/receiver';
import { startApi, type TestApi } from '../support/api';
import { ROUTING_KEY, startPagerDuty } from './services';

/** An API with two sites of one node each. Time passes only when a test says so. */
export function usePaging() {
  const ids: Record<string, number> = {};
  const kit = {
    api: undefined as unknown as TestApi,
    ids,

    async deliver() {
      for (const id of await kit.api.db.column<number>`select id from channels`) {
        for (;;) {
          const plan = await deliverNext({ ...kit.api.services, send: sendNotice }, id);
          if (plan.kind !== 'wait' || plan.waitMs) break;
        }
      }
    },

    /** Moves every stored time back. Then two workers make a pass at once, and the queues are sent. */
    async after(seconds: number) {
      const { db } = kit.api;
      const by = `${seconds} seconds`;
      await db.run`
        with by as (select ${by}::interval as span),
          a as (update alarms set created_at = created_at - span, changed_at = changed_at - span,
            handled_until = handled_until - span from by),
          b as (update pages set told_at = told_at - span, grew_at = grew_at - span from by),
          c as (update incidents set created_at = created_at - span from by),
          d as (update incident_activity set time = time - span from by),
          e as (update escalation_policies set created_at = created_at - span from by),
          f as (update messages set created_at = created_at - span from by),
          h as (update escalations set taken_at = taken_at - span from by),
          g as (update observation_reports set time = time - span from by)
        update deliveries set due_at = due_at - span, attempted_at = attempted_at - span from by`;
      const [plan] = await Promise.all([sendPages(db), sendPages(db)]);
      await kit.deliver();
      return plan;
    },

    async raise(key: string, node = 'web-1', severity: NewAlarm['severity'] = 'critical') {
      const alarm = { key, source: 'test', objectId: ids[node], severity, message: key };
      return (await raiseAlarms(kit.api.db, [alarm]))[0].id;
    },
    clear: (...keys: string[]) => clearAlarms(kit.api.db, keys),

    async chat(name: string, fields = {}) {
      const receiver = await startReceiver();
      await kit.api.admin.post('/v1/channels', {
        name,
        destination: { kind: 'webhook', url: receiver.url },
        ...fields,
      });
      return receiver;
    },
    async pagerDuty(fields = {}) {
      const service = await startPagerDuty();
      const destination = { kind: 'pagerduty', url: service.url, routingKey: ROUTING_KEY };
      await kit.api.admin.post('/v1/channels', { name: 'pager', destination, ...fields });
      return service;
    },
  };

  beforeAll(async () => {
    kit.api = await startApi({ services: { registry: createRegistry() } });
    for (const [site, name] of [
      ['Oslo', 'web-1'],
      ['Riga', 'web-2'],
    ]) {
      ids[site] = (await kit.api.admin.post('/v1/objects', { class: 'container', name: site })).body.id;
      const node = { class: 'node', name, address: '127.0.0.1', parentId: ids[site] };
      ids[name] = (await kit.api.admin.post('/v1/objects', node)).body.id;
    }
  });
  beforeEach(async () => {
    await kit.api.db.run`
      with a as (delete from channels), b as (delete from pages), c as (delete from messages), d as (delete from settings),
        e as (delete from incidents), f as (delete from escalation_policies), g as (delete from maintenance),
        h as (delete from operators), i as (delete from events), j as (delete from approvals)
      delete from alarms`;
  });
  afterAll(() => kit.api.close());
  return kit;
}
