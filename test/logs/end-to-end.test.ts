import { freePort } from '../../embedded/ports';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, useNocturne } from '../support/nocturne';
import { dial, times } from './support';

const nocturne = useNocturne();
let port: number;

const logs = () => nocturne.ok(nocturne.admin.get('/v1/logs'));

beforeAll(async () => {
  const { admin, ok } = nocturne;
  await ok(
    admin.post('/v1/objects', { class: 'node', name: 'edge-1', address: '127.0.9.1', managed: false }),
  );
  expect((await logs()).listening).toEqual([]);
  port = await freePort();
  await ok(admin.put('/v1/settings/Logs.SyslogTcpPort', { value: port }));
  await eventually(async () => (await logs()).listening.length > 0);
  const lines = [
    '<186>1: edge-1: *Mar  4 09:10:11: %SFF8472-2-THRESHOLD_VIOLATION: Gi0/2: Rx power low alarm <b>-31.2</b> dBm',
    ...times(
      3000,
      (n) =>
        `<187>${n}: edge-1: *Mar  4 09:10:12: %LINK-3-UPDOWN: Interface Gi0/2, changed state to ${n % 2 ? 'up' : 'down'}`,
    ),
  ];
  (await dial(port)).end(lines.join('\n'));
  await eventually(async () => (await logs()).lines === lines.length);
});

test('a run finds why a link flaps, from a page in place of thousands of lines', async () => {
  const task = await nocturne.task(
    replies(
      { calls: [call('load-skill', { name: 'log-analysis' })] },
      { calls: [call('analyze-log-patterns', { object: 'edge-1' })] },
      { calls: [call('correlate-logs', { object: 'edge-1' })] },
      (request) => finish(JSON.parse(/\{.*\}/s.exec(resultsIn(request).at(-1)!)![0]).timeline[0].message),
    ),
    { prompt: 'Why does Gi0/2 on edge-1 flap?' },
  );
  expect((await task.until('completed')).explanation).toContain('Rx power low');
  const patterns = resultsIn(task.requests.at(-1)!)[1]!;
  expect(patterns).toContain('"count":1500');
  expect(patterns.length).toBeLessThan(4000);
});

describeInBrowser('the console', () => {
  const browser = useBrowser();

  test('searches lines, and shows patterns on a phone', async () => {
    const page = await browser.open(`${nocturne.url}/logs`);
    await page.getByLabel('Text').fill('"rx power"');
    await page.getByText('<b>-31.2</b>').click();
    await page.getByText('*Mar 4 09:10:11').waitFor();
    await expectAccessible(page);
    await page.getByLabel('Text').fill('');
    await page.getByText('3,001 lines', { exact: true }).waitFor();
    await page.setViewportSize(PHONE.viewport);
    await page.getByLabel('Show').selectOption('patterns');
    await page.getByText('Most frequent of 3 patterns').waitFor();
    await expectAccessible(page);
  });
});

test('what was received is stored before the process ends', async () => {
  const socket = await dial(port);
  await new Promise((sent) => socket.write(times(5000, (n) => `<13>goodbye ${n}\n`).join(''), sent));
  expect(await nocturne.kill('SIGTERM')).toBe(0);
  expect(await nocturne.db.column`select count(*) from log_lines where message like 'goodbye%'`).toEqual([
    5000,
  ]);
});
