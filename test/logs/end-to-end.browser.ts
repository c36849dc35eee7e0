import { freePort } from '../../embedded/ports';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { click, fill, submit } from '../support/forms';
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

  test('shows the lines between two times, from the address, a form or the bars', async () => {
    const night = 'since=2020-01-01T02:00:00Z&until=2020-01-01T03:00:00Z';
    const page = await browser.open(`${nocturne.url}/logs?${night}`, { timezoneId: 'Asia/Tokyo' });
    const period = () => ['since', 'until'].map((end) => new URL(page.url()).searchParams.get(end)!);
    await page.getByText('No line was found').waitFor();
    await page.getByText('0 lines', { exact: true }).waitFor();
    await click(page, 'Choose times');
    expect(await page.getByLabel('From', { exact: true }).inputValue()).toBe('2020-01-01T11:00');
    await fill(page, 'Until', '2020-01-01T10:00');
    await click(page, 'Show');
    await page.getByText('must end after it begins').waitFor();
    await fill(page, 'Until', '2020-01-01T11:30');
    await submit(page, 'Show');
    expect(period()).toEqual(['2020-01-01T02:00:00Z', '2020-01-01T02:30:00Z']);
    await click(page, 'Zoom out');
    await page.waitForURL(/T01%3A30.*T03%3A00/);

    await page.getByLabel('Period').selectOption('Last 24 hours');
    await page.locator('.log-volume rect').last().click();
    await page.waitForURL(/until=/);
    const [since, until] = period().map(Date.parse);
    expect(until! - since!).toBeLessThanOrEqual(3_600_000);
    await page.getByText('changed state to').first().waitFor();
    await expectAccessible(page);
    await page.goBack();
    expect(period()).toEqual(['-24h', null]);
  });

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
