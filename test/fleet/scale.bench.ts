import { setTimeout as sleep } from 'node:timers/promises';
import type { LabCall } from '../../lab/model';
import { eventually } from '../support/eventually';
import { resultsIn, ssh } from '../support/nocturne';
import { fleet, useFleet } from './support';

const { nocturne, addSite, start } = useFleet({ contextWindow: 1_000_000 });
const CALLS_A_REPLY = 20;
/** As the lab's model counts them. */
const tokens = (texts: string[]) => Math.round(texts.join('').length / 4);
const seconds = (since: number) => Math.round((performance.now() - since) / 100) / 10;

async function measure(calls: LabCall[]) {
  const started = performance.now();
  const task = await nocturne.task((request) => {
    const next = calls.slice(resultsIn(request).length).slice(0, CALLS_A_REPLY);
    return next.length > 0 ? { calls: next } : { text: 'Done.' };
  });
  await untilCompleted(task);
  const results = resultsIn(task.requests.at(-1)!);
  expect(results).toHaveLength(calls.length);
  expect(results.join()).toContain('ntp server 192.0.2.99');
  return { seconds: seconds(started), resultTokens: tokens(results), modelCalls: task.requests.length };
}

const untilCompleted = (task) =>
  eventually(async () => {
    await sleep(100);
    return (await task.get()).state === 'completed';
  }, 600_000);

test.each([200, 500])(
  'which of %i switches has the wrong NTP server',
  async (size) => {
    const site = `site${size}`;
    const switches = await addSite(site, size);
    switches[76].state.running.ntpServers = ['192.0.2.99'];
    const hangUp = () => switches.map(({ server }) => server.dropConnections());
    const survey = [fleet(site, 'show running-config | include ^ntp')];

    const cold = await measure(survey);
    const pooled = await measure(survey);
    hangUp();
    const oneByOne = await measure(switches.map(({ name }) => ssh(name, 'show running-config')));

    const change = await start(fleet(site, 'configure terminal\nno ntp server 192.0.2.99\nend'));
    await nocturne.approve(await change.approval());
    const approvedAt = performance.now();
    await untilCompleted(change);
    const written = { seconds: seconds(approvedAt), resultTokens: tokens(await change.results()) };
    expect(switches[76].state.running.ntpServers).toEqual([]);
    process.stdout.write(`${size} switches: ${JSON.stringify({ cold, pooled, oneByOne, written })}\n`);
  },
  900_000,
);
