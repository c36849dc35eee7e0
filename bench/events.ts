import type { ApiClient } from '../cli/client';
import type { InputOf } from '../client';
import { startSubject, until } from './support';

const IDLE_RULES = 50;

interface Case {
  name: string;
  actions: Pick<InputOf<'create-epp-rule'>, 'alarm' | 'incident'>;
  grouped: boolean;
}

const CASES: Case[] = [
  {
    name: 'raise an alarm each',
    actions: { alarm: { action: 'raise', key: '{{eventId}}', message: 'New' } },
    grouped: true,
  },
  { name: 'join one incident', actions: { incident: { analyze: true, autoAssign: true } }, grouped: true },
  {
    name: 'open an incident each',
    actions: { incident: { analyze: true, autoAssign: true } },
    grouped: false,
  },
];

/** Sends one storm of alerts, and waits until the rule has fired on the last. */
async function measure(client: ApiClient, { name, actions, grouped }: Case, count: number): Promise<void> {
  const text = `${name} (${count})`;
  const rule = await client.call('create-epp-rule', {
    name,
    events: ['SYS_ALARM_RAISED'],
    text,
    ...actions,
  });
  const alerts = Array.from({ length: count }, (_, index) => ({
    status: 'firing',
    labels: { alertname: text, index: String(index), severity: 'major' },
    annotations: { summary: `${text} number ${index + 1}.` },
  }));

  const began = performance.now();
  await client.call('send-alertmanager-alerts', { groupKey: grouped ? text : undefined, alerts });
  const stored = performance.now();
  await until(async () => {
    const { items } = await client.call('list-rule-firings', { ruleId: rule.id, limit: 1 });
    return items[0]?.message.includes(`number ${count}.`);
  }, 50);
  const seconds = (from: number, to: number): string => `${((to - from) / 1000).toFixed(1)} s`;
  console.log(
    `${text}: stored in ${seconds(began, stored)}, processed in ${seconds(stored, performance.now())}`,
  );
}

export async function run(): Promise<void> {
  const { client } = await startSubject(() => ({ text: 'Nothing found.' }));
  for (let index = 0; index < IDLE_RULES; index++) {
    await client.call('create-epp-rule', { name: `Idle ${index}`, text: `never ${index}` });
  }
  for (const count of [100, 10_000]) for (const one of CASES) await measure(client, one, count);
}
