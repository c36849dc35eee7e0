import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, useNocturne } from '../support/nocturne';
import { type Snmpd, startSnmpd, whyNoSnmpd } from '../support/snmpd';

const HEAT = '1.3.6.1.4.1.8072.9.1.0';
const nocturne = useNocturne();

(whyNoSnmpd ? describe.skip : describe)('asked whether a switch runs hot', () => {
  let snmpd: Snmpd;
  let nodeId: number;
  let runId: number;

  beforeAll(async () => {
    snmpd = await startSnmpd([`override .${HEAT} integer 815`]);
    const { admin, ok } = nocturne;
    nodeId = (await ok(admin.post('/v1/objects', { class: 'node', name: 'core-sw', address: '127.0.0.1' })))
      .id;
    await ok(admin.put(`/v1/objects/${nodeId}/snmp`, snmpd.v3));
  });
  afterAll(() => snmpd.close());

  test('a run reads it by SNMP, adds a metric once approved, and cites it', async () => {
    const { admin, ok } = nocturne;
    const metric = { node: 'core-sw', name: 'Inlet', origin: 'snmp', oid: HEAT, scale: 0.1, unit: '°C' };
    const chart = '```chart\n{"metrics": [1], "period": "1h"}\n```';
    const task = await nocturne.task(
      replies(
        { calls: [call('load-skill', { name: 'data-collection' })] },
        { calls: [call('snmp-read', { node: 'core-sw', oids: [HEAT] }), call('create-metric', metric)] },
        async () => {
          await eventually(async () => (await ok(admin.get('/v1/metrics/1'))).value);
          return {
            calls: [call('get-metrics', { object: 'core-sw' }), call('get-historical-data', { id: 1 })],
          };
        },
        finish(`Yes: it is at 81.5 °C.\n\n${chart}`, { evidence: ['metric:1'] }),
      ),
      { prompt: 'Does core-sw run hot?' },
    );
    const approval = await task.approval();
    expect((await ok(admin.get('/v1/metrics'))).items).toEqual([]);
    await nocturne.approve(approval);
    await task.until('completed');

    const [, read, , listed, history] = resultsIn(task.requests.at(-1)!);
    expect(read).toContain(`${HEAT} = integer: 815`);
    expect(listed).toContain('"value":81.5');
    expect(history).toContain('"max":81.5');
    expect((await task.run()).evidence).toEqual([
      { type: 'metric', id: 1, summary: 'Inlet: 81.5 °C', objectIds: [nodeId] },
    ]);
    runId = await task.runId();
  });

  test('after kill -9, polling carries on, and a model is asked for an anomaly profile', async () => {
    const { admin, ok } = nocturne;
    await ok(admin.patch('/v1/metrics/1', { intervalSeconds: 5 }));
    await nocturne.kill();
    const killedAt = new Date().toISOString();
    await nocturne.start();

    const { tag: name } = nocturne.script(() => ({ text: '{"sensitivity": 4}' }));
    const { id } = await ok(admin.post('/v1/metrics', { node: nodeId, name, origin: 'push' }));
    const samples = Array.from({ length: 1000 }, (_, age) => ({
      name,
      value: age % 7,
      time: new Date(Date.now() - age * 60_000).toISOString(),
    }));
    await ok(admin.post('/v1/metrics/push', { node: nodeId, samples }));
    await ok(admin.patch(`/v1/metrics/${id}`, { detectAnomalies: true }));

    const profile = await eventually(async () => (await ok(admin.get(`/v1/metrics/${id}`))).profile);
    expect(profile).toMatchObject({ chosenBy: 'model', settings: { sensitivity: 4 } });
    await eventually(async () => (await ok(admin.get('/v1/metrics/1'))).sampledAt > killedAt);
  });

  describeInBrowser('in the console', () => {
    const browser = useBrowser();

    test("the answer's chart leads to the metric, where a threshold is added", async () => {
      const page = await browser.open(`${nocturne.url}/runs/${runId}`);
      await page
        .getByRole('img', { name: /Inlet on core-sw.*max 81.5 °C/ })
        .first()
        .waitFor();
      await page.getByRole('link', { name: 'Inlet', exact: true }).first().click();
      await page.getByRole('button', { name: 'Add threshold' }).click();
      await page.getByLabel('Value').fill('70.5');
      await page.getByRole('button', { name: 'Save' }).click();
      await page.getByText('> 70.5 °C for 3 samples').waitFor();
      await expectAccessible(page);

      await page.goto(`/objects/${nodeId}/metrics`);
      await page.getByRole('img', { name: /Inlet/ }).waitFor();
      await expectAccessible(page);
    });
  });
});
