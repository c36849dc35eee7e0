import { RealLab, type RealNode } from '../../lab/real';
import { cliFor } from '../cli/spawn';
import { addOperator } from '../operators/support';
import { ROUTING_KEY, startPagerDuty } from '../paging/services';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, finish, replies, ssh, useNocturne } from '../support/nocturne';

const PEER = '198.51.100.2';
const FIX = ['configure terminal', 'router bgp 64501', `no neighbor ${PEER} shutdown`, 'end'].join('\n');
const SHOW = `show bgp neighbors ${PEER}`;
const MESSAGE = `The BGP session with ${PEER} is down`;

const nocturne = useNocturne();
const lab = new RealLab();
let pager: Awaited<ReturnType<typeof startPagerDuty>>;
let r1: RealNode;
let siteId: number;

afterAll(() => Promise.all([lab.stop(), pager?.close()]));
beforeAll(async () => {
  const { admin } = nocturne;
  siteId = (await admin.call('create-object', { class: 'container', name: 'Oslo' })).id;
  const routers = [await lab.addNode('r1'), await lab.addNode('r2')];
  await lab.connect({ node: routers[0], port: 'eth0' }, { node: routers[1], port: 'eth0' });
  for (const [index, router] of routers.entries()) {
    const [own, peer] = [index + 1, 2 - index];
    await router.sh(`ip address add 198.51.100.${own}/29 dev eth0; ip link set eth0 up`);
    await router.startFrr(
      ['bgpd'],
      `router bgp 6450${own}
 no bgp ebgp-requires-policy
 neighbor 198.51.100.${peer} remote-as 6450${peer}
 neighbor 198.51.100.${peer} timers connect 1`,
    );
    const { name, ssh } = router;
    await admin.call('create-object', {
      class: 'node',
      name,
      parentId: siteId,
      address: '127.0.0.1',
      platform: 'frr',
      ssh,
    });
  }
  [r1] = routers;
  await untilEstablished();

  pager = await startPagerDuty();
  await admin.call('create-channel', {
    name: 'pager',
    destination: { kind: 'pagerduty', url: pager.url, routingKey: ROUTING_KEY },
  });
  await admin.call('reset-setting', { name: 'AI.Briefing' });
  await admin.call('take-snapshots', {});
}, 90_000);

const untilEstablished = () => eventually(async () => (await r1.vtysh(SHOW)).includes('state = Established'));

/** Shuts the session down and sends the alert. Returns what the monitor does next: it waits for the session, and reports the recovery. */
async function breakSession() {
  const send = (fields: object) =>
    nocturne.ok(nocturne.admin.post('/v1/intake/generic', { key: 'bgp', ...fields }));
  await r1.vtysh('configure terminal', 'router bgp 64501', `neighbor ${PEER} shutdown`);
  await send({ host: 'r1', severity: 'critical', message: MESSAGE });
  return async () => {
    await untilEstablished();
    await send({ status: 'resolved' });
    await eventually(async () => (await nocturne.admin.call('get-handover', {})).open.items.length === 0);
  };
}

/** It knows nothing of the fault. It reports the first suspect of its briefing, and proposes the fix if that is a shutdown. */
function operatorScript(request) {
  const found = /call="(\d+)"[^>]*>\n(\{"suspects".*)/.exec(request.messages[0].text);
  const rest = finish('Seen.', { nextRunSeconds: 3600, evidence: [] });
  if (!found) return rest;
  const [{ node, summary }] = JSON.parse(found[2]).suspects;
  const finding = {
    title: summary.slice(0, 250),
    severity: 'minor',
    object: node,
    evidence: [`call:${found[1]}`],
  };
  const calls = [call('record-observation', finding), ...(/shut/i.test(summary) ? [ssh(node, FIX)] : [])];
  return replies({ text: summary, calls }, rest)(request);
}

test('a fault is diagnosed, escalated, approved and verified; its playbook fixes it once; then a person is paged', async () => {
  const { admin, db } = nocturne;
  const rights = ['use-assistant', 'approve'] as const;
  const onCall = await nocturne.addUser([...rights], { [siteId]: ['control'] });
  await admin.call('set-escalation-policy', {
    object: siteId,
    steps: [{ afterMinutes: 0, notify: [onCall.name] }],
  });
  await admin.call('change-setting', { name: 'Paging.Hold', value: 2 });
  const operator = await addOperator(nocturne, operatorScript, { containerId: siteId, minInterval: 1 });
  await operator.logged(1);
  nocturne.script(
    replies({}, { calls: [ssh('r1', SHOW)] }, finish('The session is back.')),
    'Making the call',
  );

  // The first time, the operator finds the cause and a person decides.
  let recover = await breakSession();
  const approval = await eventually(
    async () => (await onCall.list('list-approvals', { state: 'pending' }))[0],
  );
  expect(approval).toMatchObject({ command: FIX, rationale: expect.stringContaining('shutdown') });
  await eventually(async () =>
    (await onCall.list('list-messages')).find(
      ({ type, link }) => type === 'alert' && link?.startsWith('/incidents/'),
    ),
  );
  await nocturne.approve(approval, onCall);
  await eventually(
    () => db.first`select from tasks where approval_id = ${approval.id} and outcome = 'completed'`,
  );
  await onCall.call('review-observation', { id: 1, state: 'acknowledged' });
  await recover();
  expect((await onCall.call('get-approval', { id: approval.id })).outcome).toMatchObject({
    state: 'verified',
  });

  await eventually(() => pager.alerts.length > 0 && pager.states().every((state) => state === 'resolved'));
  const pagedSoFar = pager.alerts.length;

  // The second time, a playbook that was made from that fix needs no model.
  const draft = await onCall.call('get-playbook-from-fix', { id: approval.id });
  const playbook = await onCall.call('create-playbook', {
    ...draft,
    title: 'Enable the session',
    postChecks: [{ command: SHOW, expect: 'contains', value: 'state = Established' }],
    maxRunsPerDay: 1,
    cooldownSeconds: 0,
  });
  await nocturne.approve({ id: playbook.approvalId }, onCall);
  const untilPlaybook = (state: string) =>
    eventually(async () => (await admin.call('get-playbook', { id: playbook.id })).state === state);
  await untilPlaybook('active');
  recover = await breakSession();
  await eventually(
    async () => (await admin.list('list-playbook-runs', { id: playbook.id }))[0]?.state === 'fixed',
  );
  await recover();
  expect(await db.column`select count(*) from approvals where proposal`).toEqual([1]);
  expect(pager.alerts).toHaveLength(pagedSoFar);

  // The third time is once too often.
  await breakSession();
  await untilPlaybook('suspended');
  await eventually(() => pager.alerts.find(({ summary }) => summary.includes('suspended')));
  await eventually(async () => (await onCall.call('get-handover', {})).waiting.items.length > 0);

  const { broke, changed, open, waiting, figures } = await onCall.call('get-handover', {});
  expect(broke.items).toMatchObject([
    { state: 'resolved', detail: expect.stringMatching(/^Diagnosis: .*shutdown.* It recovered after/) },
    // A playbook's run is a fix, and no diagnosis.
    { state: 'resolved', detail: expect.stringMatching(/^(?!Diagnosis: Change).*It recovered after/s) },
    { state: 'open', detail: expect.stringContaining('It has not recovered.') },
  ]);
  expect(changed.items).toMatchObject([
    { state: 'verified', detail: expect.stringContaining(`${onCall.name} approved it.`) },
    {
      state: 'verified',
      title: 'r1: Enable the session',
      detail: expect.stringContaining('A playbook did it'),
    },
  ]);
  expect(open.items.map(({ state }) => state)).toEqual(['critical', 'suspended']);
  expect(waiting.items).toMatchObject([{ title: expect.stringContaining('no neighbor') }]);
  expect(figures).toMatchObject({
    proposalsAccepted: { count: 1, of: 1 },
    fixesVerified: { count: 2, of: 2 },
  });
  expect(await cliFor(nocturne).ok('handover')).toMatch(
    /Waiting for you:.*Still open:.*limit of 1 run.*Fixes verified: 2 of 2/s,
  );
}, 240_000);

describeInBrowser('the morning after', () => {
  const browser = useBrowser();

  test('the handover page tells the same, and can be scheduled', async () => {
    const page = await browser.open(`${nocturne.url}/handover`);
    await page.getByText('A playbook did it').waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Send it every day' }).click();
    await page.getByRole('button', { name: 'Schedule' }).click();
    await page.getByText('0 7 * * *').waitFor();
  });
});
