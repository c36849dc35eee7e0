import { useChatClient } from '../chats/terminal/terminal';
import { cliFor } from '../cli/spawn';
import { describeInBrowser, expectAccessible, PHONE, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, finish, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const { pipe } = useChatClient(nocturne);

const CONCLUSION = 'The **rack** lost its uplink.';
const get = (path: string) => nocturne.ok(nocturne.admin.get(path));
const post = (path: string, body: object) => nocturne.ok(nocturne.admin.post(path, body));

let incident: any;
let hosts: Awaited<ReturnType<typeof nocturne.addHost>>[];
let analysis: ReturnType<typeof nocturne.script>;

beforeAll(async () => {
  hosts = [await nocturne.addHost('web-1'), await nocturne.addHost('web-2'), await nocturne.addHost('web-3')];
  await nocturne.ok(nocturne.admin.put('/v1/settings/Incidents.AnalysisDelaySeconds', { value: 0 }));
  analysis = nocturne.script(
    replies(
      {
        calls: [
          ssh('web-1', 'uptime'),
          call('get-incident-related-events', { id: 1 }),
          call('load-skill', { name: 'ssh' }),
        ],
      },
      { calls: [ssh('web-1', 'sudo systemctl restart nginx'), call('ask-user', { question: 'May I?' })] },
      { calls: [call('assign-incident', { id: 1, user: 'admin' })] },
      { calls: [call('add-incident-comment', { id: 1, text: 'Planted' })] },
      finish(CONCLUSION, { nextRunSeconds: 60 }),
    ),
  );
  await post('/v1/event-rules', {
    name: 'Major alarms become incidents',
    events: ['SYS_ALARM_RAISED'],
    minSeverity: 'major',
    incident: { analyze: true, prompt: analysis.tag },
  });
  await post('/v1/intake/alertmanager', {
    groupKey: '{}:{rack="7"}',
    alerts: hosts.map(({ name }) => ({
      status: 'firing',
      labels: { alertname: 'UplinkDown', instance: name, severity: 'critical' },
      annotations: { summary: `${name} has no uplink` },
    })),
  });
  incident = await eventually(async () => {
    const details = await get('/v1/incidents/1');
    return details.comments.length > 0 && details;
  });
}, 60_000);

test('a storm gives one incident and one analysis, whose conclusion is a comment with its evidence', async () => {
  expect((await get('/v1/incidents?state=all')).items).toMatchObject([{ alarmCount: 3 }]);
  expect((await get('/v1/incidents/1/analyses')).items).toMatchObject([{ state: 'completed' }]);
  expect(incident.comments).toMatchObject([{ author: 'ai-operator', aiGenerated: true, text: CONCLUSION }]);
  expect(incident.comments[0].evidence.map(({ summary }) => summary)).toEqual([
    'execute-ssh-command web-1 uptime',
    expect.stringContaining('get-incident-related-events'),
  ]);
});

test('the analysis could change nothing, and asked and proposed nothing', async () => {
  expect(hosts[0]!.server.commands).toEqual(['uptime']);
  expect(incident.assignee).toBeNull();
  expect(await nocturne.db.column`select id from approvals union all select id from questions`).toEqual([]);
  expect(analysis.requests).toHaveLength(5);
  const run = await get(`/v1/runs/${incident.comments[0].runId}`);
  expect(run.dryRun).toBe(false);
  expect(run.steps.slice(2, 5).map(({ calls }) => calls[0].status)).toEqual([
    'blocked',
    'blocked',
    'blocked',
  ]);
});

test('`nocturne chat --incident` tells the model of the incident', async () => {
  const { tag } = nocturne.script(({ messages }) => ({
    text: `${/web-\d has no uplink/.exec(messages[0]!.text)}`,
  }));
  expect(await pipe(['--incident', '1'], `${tag}\n`)).toMatchObject({
    code: 0,
    stdout: 'web-1 has no uplink\n',
  });
});

test('a rule runs a library script on its event, and a model can say why it fired', async () => {
  await nocturne.ok(nocturne.admin.put('/v1/scripts/echo', { source: 'return input.event.message' }));
  await post('/v1/event-templates', {
    name: 'BACKUP_FAILED',
    severity: 'minor',
    message: '{{details.job}} failed',
  });
  const action = await post('/v1/server-actions', {
    name: 'Echo',
    action: { type: 'script', script: 'echo' },
  });
  await post('/v1/event-rules', {
    name: 'Failed backups',
    events: ['BACKUP_FAILED'],
    actionIds: [action.id],
  });
  const event = await post('/v1/events', {
    name: 'BACKUP_FAILED',
    object: 'web-2',
    details: { job: '"); nightly' },
  });
  const firing = await eventually(async () => (await get(`/v1/events/${event.id}/explanation`)).firings[0]);
  await eventually(async () =>
    (await get(`/v1/tasks/${firing.actions[0].id}`)).explanation?.includes('); nightly failed'),
  );

  const task = await nocturne.task(
    replies(
      { calls: [call('load-skill', { name: 'event-processing' })] },
      { calls: [call('explain-event', { id: event.id })] },
      (request) => finish(resultsIn(request).at(-1)!),
    ),
  );
  expect((await task.until('completed')).explanation).toMatch(/Failed backups.*started.*no-match/s);
});

test('the command shows an analysis, and opens, assigns and closes an incident', async () => {
  const cli = cliFor(nocturne);
  const id = String((await cli.json('incident', 'create', 'Slow disk', '--object', 'web-3')).id);
  const [shown, refused] = await Promise.all([
    cli.ok('incident', 'show', '1'),
    cli.run(['incident', 'create', 'Nowhere']),
    cli.ok('incident', 'assign', id, 'admin'),
    cli.ok('incident', 'comment', id, 'Swapped.'),
    cli.ok('incident', 'link', id, String(incident.alarms[0].id)),
  ]);
  expect(shown).toMatch(/on web-2: .*no uplink.*a model in run \d+: The \*\*rack/s);
  expect(refused.err).toContain('either --object or --alarms');
  await cli.ok('incident', 'state', id, 'closed');
  const [listed, history] = await Promise.all([
    cli.ok('incident', 'list', '--state', 'closed'),
    cli.ok('incident', 'history', id),
  ]);
  expect(listed).toMatch(/closed +web-3 +admin +1 .*Slow disk/);
  expect(history).toMatch(/admin +state .* closed/);
});

test('the command splits an alarm off into an incident, unassigns that and has it analysed', async () => {
  const cli = cliFor(nocturne);
  const alarm = incident.alarms[2];
  await cli.ok('incident', 'unlink', '1', String(alarm.id));
  expect((await get('/v1/incidents/1')).alarms.map(({ id }) => id)).not.toContain(alarm.id);
  const { id } = await cli.json('incident', 'create', 'Bad optic', '--alarms', String(alarm.id));
  await post(`/v1/incidents/${id}/assign`, { user: 'admin' });
  const { tag } = nocturne.script(replies(finish('The optic is failing.')));
  await Promise.all([
    cli.ok('incident', 'unassign', String(id)),
    cli.ok('incident', 'analyze', String(id), '--depth', 'quick', '--prompt', tag),
  ]);
  await eventually(async () => (await get(`/v1/incidents/${id}`)).comments[0]);
  expect(await get(`/v1/incidents/${id}`)).toMatchObject({
    title: 'Bad optic',
    object: alarm.object,
    assignee: null,
    alarms: [{ id: alarm.id }],
    comments: [{ text: 'The optic is failing.' }],
  });
  expect((await get(`/v1/incidents/${id}/analyses`)).items).toMatchObject([{ depth: 'quick' }]);
});

describeInBrowser('in the console', () => {
  const { open } = useBrowser();

  test('an incident shows its analysis, and is assigned and resolved on a phone', async () => {
    const page = await open(`${nocturne.url}/incidents`, PHONE);
    await page.getByRole('link', { name: incident.title }).click();
    await page.getByText('lost its uplink').first().waitFor();
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Assign' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'admin' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Assign' }).click();
    await page.getByRole('button', { name: 'Change state' }).click();
    await page.getByRole('dialog').getByLabel('State').selectOption('resolved');
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('The incident was marked as resolved').waitFor();
    expect(await get('/v1/incidents/1')).toMatchObject({ state: 'resolved', assignee: 'admin' });
  });

  test('a rule is edited without losing what was not touched, and a firing is explained', async () => {
    const [before] = (await get('/v1/event-rules')).items;
    const page = await open(`${nocturne.url}/event-rules`);
    await page.getByRole('button', { name: `Edit ${before.name}` }).click();
    await page.getByLabel('Tag').fill('core');
    await expectAccessible(page);
    await page.getByRole('button', { name: 'Save' }).click();
    await page.getByText('tagged core').waitFor();
    expect((await get('/v1/event-rules')).items[0]).toEqual({ ...before, tag: 'core' });

    await page.getByRole('link', { name: before.name }).click();
    await page.getByRole('link', { name: 'web-1 has no uplink' }).click();
    await page.getByText('no, it has none').waitFor();
    await expectAccessible(page);
  });
});
