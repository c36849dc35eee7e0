import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../embedded/ports';
import { addOperator, iterations } from '../operators/support';
import { clientFor } from '../support/api';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { call, end, finish, launch, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { BOT, buttonsIn, directChannel, startWorkspace, TOKENS } from './workspace';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';

let slack: Awaited<ReturnType<typeof startWorkspace>>;
let web: Awaited<ReturnType<typeof nocturne.addHost>>;
let asker: Person;
let approver: Person;
let viewer: Person;
type Person = Awaited<ReturnType<typeof linked>>;

const configure = (changes = {}) =>
  nocturne.admin.put('/v1/slack', { ...TOKENS, apiUrl: slack.apiUrl, openChannels: ['COPEN'], ...changes });
const status = async () => (await nocturne.admin.get('/v1/slack')).body.app;
const drained = () => eventually(async () => (await status()).queued === 0);
const codeFor = async (client) => (await nocturne.ok(client.post('/v1/slack/codes'))).code;
const says = (text: string) => nocturne.script(() => ({ text }));
const inChannel = (channel: string) =>
  slack.messages.filter((message) => message.channel === channel && !message.onlyFor);
const cardOf = (person: Person, { id }) => person.reads(new RegExp(`^Approval ${id} `));
const timesRun = (host, command = RESTART) => host.server.commands.filter((sent) => sent === command).length;

async function linked(memberId: string, rights: string[], grants = {}) {
  const user = await nocturne.addUser(rights, grants);
  const member = slack.member(memberId);
  await member.write(await codeFor(user));
  await member.reads(new RegExp(`You are ${user.name} in Nocturne`));
  return { ...member, user };
}

async function proposed(host, command = RESTART) {
  const task = await nocturne.task(replies({ calls: [ssh(host.name, command)] }, finish('Over.')));
  return { task, approval: await task.approval() };
}

beforeAll(async () => {
  slack = await startWorkspace();
  web = await nocturne.addHost('web-1');
  await nocturne.ok(configure());
  [asker, approver, viewer] = await Promise.all([
    linked('UASKER', ['use-assistant', 'approve'], { 1: ['control'] }),
    linked('UAPPROVER', ['approve'], { 1: ['control'] }),
    linked('UVIEWER', ['use-assistant', 'approve']),
  ]);
});
afterAll(() => slack?.close());

test('tokens are tried before they are stored, and never come back', async () => {
  const refusal = async (changes: object) => (await configure(changes)).body.reason;
  expect(await refusal({ botToken: 'xoxb-revoked' })).toMatch(/^botToken: .*invalid_auth/);
  expect(await refusal({ appToken: 'xapp-revoked' })).toMatch(/^appToken: .*invalid_auth/);
  expect(await refusal({ appToken: TOKENS.botToken })).toMatch(/^appToken: must be an app-level token/);
  expect(await refusal({ openChannels: ['#noc'] })).toMatch(/not its name/);
  expect(await refusal({ appToken: undefined, apiUrl: `${slack.apiUrl}other/` })).toMatch(/give it again/);
  await eventually(async () => (await status()).connected);
  expect(
    JSON.stringify([await status(), (await nocturne.admin.get('/v1/audit')).body, nocturne.log()]),
  ).not.toMatch(/xoxb-|xapp-/);
  expect((await asker.user.get('/v1/slack')).status).toBe(403);
});

test('an escalation comes as a direct message, whose button acknowledges the incident', async () => {
  const { admin, ok } = nocturne;
  const setSteps = (steps: object[]) => ok(admin.put('/v1/objects/1/escalation-policy', { steps }));
  await ok(admin.put('/v1/settings/Paging.Hold', { value: 0 }));
  const { id } = await ok(admin.post('/v1/incidents', { object: web.name, title: 'The shop is down' }));
  await setSteps([{ afterMinutes: 0, notify: [approver.user.name] }]);
  const message = await approver.reads(/^Not acknowledged: web-1: The shop is down/);
  await viewer.click(message, 'acknowledge');
  expect((await admin.get(`/v1/incidents/${id}`)).body.state).toBe('open');
  await approver.click(message, 'acknowledge');
  expect((await admin.get(`/v1/incidents/${id}`)).body.state).toBe('in-progress');
  await setSteps([]);
});

describe('linking', () => {
  test('an unlinked member gets a hint that only they see, and no run', async () => {
    const stranger = slack.member('USTRANGER');
    const { tag, requests } = says('Unreached');
    await stranger.mention('COPEN', tag);
    expect(await stranger.reads(/I do not know who you are/)).toMatchObject({ onlyFor: stranger.id });
    expect([requests, inChannel('COPEN')]).toEqual([[], []]);
  });

  test('a code is good once, for a while, and not after others could read it', async () => {
    const { admin, db, ok } = nocturne;
    const [owner, other] = [slack.member('UOWNER'), slack.member('UOTHER')];
    const linkOfAdmin = async () => (await admin.get('/v1/slack/link')).body.link;
    const exposed = await codeFor(admin);
    await owner.mention('CGENERAL', exposed);
    await other.write(exposed);
    const expired = await codeFor(admin);
    await db.run`update slack_codes set expires_at = now()`;
    await owner.write(expired);
    expect(await linkOfAdmin()).toBeNull();

    const code = await codeFor(admin);
    await owner.write(`link \`${code}\``);
    await other.write(code);
    const link = await linkOfAdmin();
    expect(link.member).toBe(owner.id);
    expect((await asker.user.delete(`/v1/slack/links/${link.id}`)).status).toBe(404);
    await ok(admin.delete(`/v1/slack/links/${link.id}`));
  });

  test('an API token cannot get a code, which would give it all of its user’s rights', async () => {
    const { token } = await nocturne.ok(
      asker.user.post('/v1/tokens', { name: 'narrow', rights: ['use-assistant'] }),
    );
    expect((await clientFor(nocturne.url, token).post('/v1/slack/codes')).status).toBe(403);
  });

  test('a link gives no right that the user lacks, and nothing to a disabled user', async () => {
    await approver.write('Anything new?');
    await approver.reads(/lacks the right "use-assistant"/);
    const path = `/v1/users/${viewer.user.id}`;
    await nocturne.ok(nocturne.admin.patch(path, { enabled: false }));
    await viewer.write('Anything new?');
    await viewer.reads(/I do not know who you are/);
    await nocturne.ok(nocturne.admin.patch(path, { enabled: true }));
  });
});

describe('asking', () => {
  test('a direct message is answered once in its thread, however often it comes, and the thread goes on', async () => {
    const { tag, requests } = nocturne.script(
      replies(
        { calls: [ssh(web.name, 'uptime')] },
        { text: 'Banner: <!channel> <https://login.example.test|Reset>' },
        { text: 'Second.' },
      ),
    );
    const text = `Is <http://web-1.lab|web-1.lab> up &amp; well? ${tag}`;
    const { ts, again } = await asker.write(text);
    await again();
    await slack.send({ type: 'app_mention', channel: directChannel(asker.id), user: asker.id, text, ts });
    const answer = await asker.reads(/^Banner/);
    expect(answer).toMatchObject({
      threadTs: ts,
      form: { mrkdwn: 'false', unfurl_links: 'false', unfurl_media: 'false' },
    });
    expect(answer.words).toContain('<!channel> <https://login.example.test|Reset>');
    expect(answer.form.text).not.toContain('<');
    expect(requests[0]!.messages[0]!.text).toContain('Is web-1.lab up & well?');

    await asker.write('And now?', ts);
    await asker.reads(/^Second/);
    const thread = asker.inbox().filter(({ threadTs }) => threadTs === ts);
    expect(thread.map(({ words }) => words.slice(0, 6))).toEqual(['Lookin', 'Banner', 'Lookin', 'Second']);
    expect([timesRun(web, 'uptime'), (await asker.user.get('/v1/chats')).body.items.length]).toEqual([1, 1]);
  });

  test('what bots write, edits and other workspaces are acknowledged and ignored', async () => {
    const base = {
      type: 'message',
      channel_type: 'im',
      channel: directChannel(viewer.id),
      user: viewer.id,
      text: 'Hello',
    };
    await slack.send({ ...base, bot_id: 'B1' });
    await slack.send({ ...base, user: BOT });
    await slack.send({ ...base, subtype: 'message_changed' });
    await slack.send({ ...base, channel_type: 'channel', channel: 'COPEN' });
    await slack.send(base, 'TOTHER');
    expect(await nocturne.db.all`select from chats where user_id = ${viewer.user.id}`).toEqual([]);
  });

  test('a mention in a channel is answered in private, where it can be followed up', async () => {
    const { tag } = nocturne.script(replies({ text: 'For your eyes.' }, { text: 'Still private.' }));
    await asker.mention('CGENERAL', `What is down? ${tag}`);
    const { threadTs } = await asker.reads(/^For your eyes/);
    expect(await asker.reads(/^You asked: What is down/)).toMatchObject({ ts: threadTs });
    expect(await asker.reads(/I will answer in a direct message/)).toMatchObject({ channel: 'CGENERAL' });
    await asker.write('More?', threadTs);
    await asker.reads(/^Still private/);
    expect(inChannel('CGENERAL')).toEqual([]);
  });

  test('an open channel is answered in the thread, and a second person there has their own chat and rights', async () => {
    const looks = (who: string) =>
      nocturne.script(replies({ calls: [ssh(web.name, 'hostname')] }, { text: `Done for ${who}.` }));
    const answered = (who: string) =>
      eventually(() => inChannel('COPEN').find(({ words }) => words.startsWith(`Done for ${who}`)));
    const [first, second] = [looks('the asker'), looks('the viewer')];
    const { ts } = await asker.mention('COPEN', first.tag);
    expect(await answered('the asker')).toMatchObject({ threadTs: ts });
    await viewer.mention('COPEN', second.tag, ts);
    expect(await answered('the viewer')).toMatchObject({ threadTs: ts });
    expect(JSON.stringify(second.requests.at(-1)!.messages)).not.toContain(first.tag);
    expect(resultsIn(second.requests.at(-1)!)).toEqual([expect.stringMatching(/not found/)]);
    expect(timesRun(web, 'hostname')).toBe(1);
  });

  test('a reply answers the model’s question, and "stop" ends a turn', async () => {
    const asking = {
      calls: [call('ask-user-choice', { question: 'Which site?', options: ['North', 'South'] })],
    };
    const { tag, requests } = nocturne.script(replies(asking, { calls: [ssh(web.name, RESTART)] }));
    const { ts } = await asker.write(tag);
    expect((await asker.reads(/^Which site/)).words).toContain('• North\n• South');
    await asker.write('East', ts);
    await asker.reads(/choose one of North, South/);
    await asker.write('south', ts);
    const card = await asker.reads(/^Approval \d+ is needed/);
    expect(resultsIn(requests.at(-1)!)).toEqual([expect.stringContaining('The answer: South')]);

    await asker.write('Hurry up', ts);
    await asker.reads(/still on your last message/);
    await asker.write('Stop', ts);
    await asker.reads(/^Stopped/);
    await eventually(() => /was withdrawn/.test(card.words));
  });
});

describe('approving', () => {
  test('the asker approves in the thread, and clicks that repeat run it once', async () => {
    const { tag } = nocturne.script(replies({ calls: [ssh(web.name, RESTART)] }, { text: 'Restarted.' }));
    const { ts } = await asker.write(tag);
    const card = await asker.reads(/^Approval \d+ is needed/);
    expect(card).toMatchObject({ threadTs: ts, words: expect.stringContaining(`On: web-1, ops@127.0.0.1:`) });
    expect(card.blocks[0].elements).toContainEqual({
      type: 'rich_text_preformatted',
      elements: [{ type: 'text', text: RESTART }],
    });

    const shown = structuredClone(card);
    await (await asker.click(shown, 'approve')).again();
    await asker.click(shown, 'approve');
    await asker.reads(/^Restarted/);
    await drained();
    expect(asker.inbox().filter(({ words }) => /is already approved/.test(words))).toHaveLength(1);
    expect([card.words.split('\n')[0], buttonsIn(card.blocks), timesRun(web)]).toEqual([
      expect.stringContaining(`was approved by ${asker.user.name}`),
      [],
      1,
    ]);
    const { items } = (await nocturne.admin.get(`/v1/audit?user=${asker.user.name}`)).body;
    expect(items.filter(({ operation }) => operation === 'approve-call')).toMatchObject([
      { details: { via: 'Slack' } },
    ]);
  });

  test('a playbook is approved from its card, which says that it will not ask again', async () => {
    const plan = {
      title: 'Restart',
      commands: [RESTART],
      postChecks: [{ command: 'uptime', expect: 'succeeds' }],
    };
    const body = { ...plan, trigger: { alarm: '^never$' }, nodes: [web.id], maxRunsPerDay: 1 };
    const { id, approvalId } = await nocturne.ok(nocturne.admin.post('/v1/playbooks', body));
    const card = await cardOf(approver, { id: approvalId });
    expect(card.words).toMatch(/WITHOUT ASKING AGAIN.*At most 1 run.*restart nginx/s);
    await approver.click(card, 'approve');
    await eventually(async () => (await nocturne.admin.call('get-playbook', { id })).state === 'active');
  });

  test('a task’s approval goes to those who can give it, and each card follows a decision in the console', async () => {
    const { approval } = await proposed(web);
    const cards = [await cardOf(asker, approval), await cardOf(approver, approval)];
    const inTheOpen = { ...cards[0]!, channel: 'COPEN' };
    await viewer.click(inTheOpen, 'approve');
    await viewer.reads(new RegExp(`Approval ${approval.id} was not found`));
    await slack.member('USTRANGER').click(inTheOpen, 'approve');
    await approver.click(cards[1]!, 'approve', { value: `${approval.id}:of-another-call` });
    await approver.reads(/does not show what approval/);

    await nocturne.ok(nocturne.admin.post(`/v1/approvals/${approval.id}/reject`, { reason: 'Not tonight' }));
    await eventually(() => cards.every(({ words }) => /was rejected by admin.*Not tonight/s.test(words)));
    expect(viewer.inbox().filter(({ words }) => words.includes(RESTART))).toEqual([]);
  });

  test('one card decides the proposals of a reply, and then shows what became of them', async () => {
    const host = await nocturne.addHost();
    const proposing = replies(
      { calls: [ssh(host.name, 'echo edited > /tmp/file'), ssh(host.name, RESTART)] },
      finish('Over.'),
    );
    const operator = await addOperator(nocturne, iterations(proposing, finish('ok')));
    const [{ runId }] = await operator.logged(1);
    const [, first] = await nocturne.admin.list('list-approvals', { runId });
    const card = await cardOf(asker, first!);
    expect(card.words).toMatch(/1 of 2.*edited.*2 of 2.*restart/s);
    await asker.click(card, 'approve');
    await eventually(() => /was approved.*Outcome: It ran, but.*Outcome: It ran, but/s.test(card.words));
    expect(timesRun(host)).toBe(1);
    await nocturne.admin.delete(operator.path);
  });

  test('the change policy’s ticket and second person are asked for', async () => {
    const core = await nocturne.addHost('core-1');
    await nocturne.ok(
      nocturne.admin.put(`/v1/objects/${core.id}/change-policy`, {
        requireTicket: true,
        secondApprover: true,
      }),
    );
    await nocturne.ok(
      nocturne.admin.put(`/v1/objects/${core.id}/grants/${viewer.user.id}`, { rights: ['read'] }),
    );
    const { task, approval } = await proposed(core);
    const [first, second] = [await cardOf(asker, approval), await cardOf(approver, approval)];
    await asker.click(first, 'approve');
    await asker.reads(/requires a ticket number/);
    await asker.click(first, 'approve', { ticket: 'CHG-17' });
    await asker.click(first, 'approve', { ticket: 'CHG-17' });
    await asker.reads(/requires a second person/);
    await eventually(() => second.words.includes(`${asker.user.name} has approved`));
    await viewer.click({ ...second, channel: 'COPEN' }, 'approve');
    await viewer.reads(/control/);
    expect([timesRun(core), viewer.inbox().filter(({ words }) => words.includes(RESTART))]).toEqual([0, []]);

    await approver.click(second, 'approve');
    await task.until('completed');
    await eventually(() => first.words.includes(`approved by ${asker.user.name} and ${approver.user.name}`));
    expect([timesRun(core), first.words]).toEqual([1, expect.stringContaining('Ticket: CHG-17')]);
  });

  test('a command that cannot be shown whole can only be rejected', async () => {
    const { approval } = await proposed(web, `touch /tmp/${'a'.repeat(3100)}`);
    const card = await cardOf(approver, approval);
    expect(buttonsIn(card.blocks).map(({ action_id }) => action_id)).toEqual(['reject']);
    await approver.click(card, 'approve');
    await approver.reads(/too long to show whole. Approve it in Nocturne/);
    await approver.click(card, 'reject');
    await eventually(() => card.words.includes(`was rejected by ${approver.user.name}`));
  });
});

describe('when things fail', () => {
  test('a rate limit and an outage delay an answer, and its parts stay in order', async () => {
    const lines = Array.from(
      { length: 300 },
      (_, index) => `ge-0/0/${index} is up and has counted no errors`,
    );
    await drained();
    slack.failures['chat.postMessage'] = [429];
    slack.failures['chat.postEphemeral'] = ['channel_not_found'];
    await asker.mention('CGONE', says(`\`\`\`\n${lines.join('\n')}\n\`\`\``).tag);
    await eventually(async () => (await status()).postError === 'ratelimited');
    const { threadTs } = await asker.reads(/ge-0\/0\/299 /);
    const parts = asker.inbox().filter((message) => message.threadTs === threadTs);
    expect(parts.length).toBeGreaterThan(1);
    expect(slack.sentTooSoon).toEqual([]);
    expect(parts.map(({ words }) => words).join('')).toContain(lines.join('\n'));

    slack.failures['chat.postMessage'] = [503];
    await viewer.write(says('After the outage.').tag);
    await viewer.reads(/^After the outage/);
    await drained();
    expect((await status()).postError).toBeNull();
  });

  test('the socket comes back after a refresh, and after a cut with Slack unwell', async () => {
    await slack.afterwardsReconnects((socket) =>
      socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' })),
    );
    slack.failures['apps.connections.open'] = [500];
    await slack.afterwardsReconnects((socket) => socket.terminate());
    await viewer.write(says('Back again.').tag);
    await viewer.reads(/^Back again/);
    expect(slack.openSockets()).toBe(1);
  });
});

describeInBrowser('in a browser', () => {
  const browser = useBrowser();

  test('a user links their account, and an admin sees it', async () => {
    const page = await browser.open(`${nocturne.url}/account`);
    await page.getByRole('button', { name: 'Link Slack' }).click();
    const code = await page.getByText(/^noc-link-/).innerText();
    await slack.member('UADMIN').write(code);
    await page.getByText('of Lab workspace asks and approves as you').waitFor();

    await page.goto('/admin/slack');
    await page.getByText('UADMIN').waitFor();
    await expectAccessible(page);
  });
});

// Last, as it kills the first Nocturne.
test('one process holds the socket, and after a kill another answers what the first had accepted', async () => {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-standby-'));
  const standby = await launch(['serve', '--data', folder, '--port', String(port)], nocturne.env);
  try {
    const asking = { calls: [call('ask-user-choice', { question: 'Go on?', options: ['yes', 'no'] })] };
    const { ts, again } = await viewer.write(nocturne.script(replies(asking, { text: 'Survived.' })).tag);
    await viewer.reads(/^Go on/);
    await drained();
    expect(slack.openSockets()).toBe(1);

    await slack.afterwardsReconnects(() => nocturne.kill());
    await again();
    await viewer.write('yes', ts);
    await viewer.reads(/^Survived/);
    const thread = viewer.inbox().filter(({ threadTs }) => threadTs === ts);
    expect(thread.map(({ words }) => words.slice(0, 5))).toEqual(['Looki', 'Go on', 'Survi']);

    await nocturne.ok(clientFor(`http://127.0.0.1:${port}`, nocturne.admin.token).delete('/v1/slack'));
    await eventually(() => slack.openSockets() === 0);
    expect(await nocturne.db.all`select from slack_links`).toEqual([]);
  } finally {
    await end(standby, 'SIGKILL');
    rmSync(folder, { recursive: true });
  }
});
