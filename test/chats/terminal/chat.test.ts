import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_PASSWORD } from '../../support/api';
import { sinceLastMessage } from '../../support/chats';
import { eventually } from '../../support/eventually';
import { call, hang, replies, resultsIn, ssh, useNocturne } from '../../support/nocturne';
import { useChatClient } from './terminal';

const nocturne = useNocturne();
const { folder, open, pipe } = useChatClient(nocturne);
const RESTART = 'sudo systemctl restart nginx';
const RELOAD = 'sudo systemctl reload nginx';
const DECISION = /someone else:$/;
const CHOOSE = { calls: [call('ask-user-choice', { question: 'Which?', options: ['east', 'west'] })] };

async function wantingToRun(...commands: string[]) {
  const host = await nocturne.addHost();
  const script = nocturne.script(replies({ calls: commands.map((command) => ssh(host.name, command)) }));
  return { ...script, host, ran: () => host.server.commands };
}

describe('at a terminal', () => {
  test('a reply longer than the screen is formatted and shown once, and cannot steer the terminal', async () => {
    const host = await nocturne.addHost();
    const items = Array.from({ length: 40 }, (_, index) => `item ${index}`);
    const text = `# Report\n\n**Up**\x1b]0;taken\x07\x1b[2J\n\n${items.map((item) => `- ${item}`).join('\n')}\n\nThe end.`;
    const { tag } = nocturne.script(replies({ calls: [ssh(host.name, 'uptime')] }, { text }));
    const terminal = open(['--node', host.name]);
    await terminal.enter(tag);
    const screen = await terminal.shows(/The end.\s+This answer cites no evidence.\s+You>$/);
    expect(screen).toContain(`✓ ${host.name}: uptime\n  Report\n\n  Up\\u001b]0;taken\\u0007\\u001b[2J\n`);
    expect(screen.match(/(?<=• )item \d+/g)).toEqual(items);
    expect(terminal.title()).not.toContain('taken');

    await terminal.enter('/export');
    await terminal.shows('Saved as');
    const exported = readFileSync(join(folder, /chat-\d+\.md/.exec(terminal.text())![0]), 'utf8');
    expect(exported).toMatch(
      /^# case-.*## admin.*\*\*execute-ssh-command\*\* \(done\).*load average.*> The end.\n\n.*cites no evidence/s,
    );
  });

  test('keys typed ahead approve nothing, and a rejection carries its reason', async () => {
    const { tag, ran, requests } = await wantingToRun('touch /tmp/а\tb', RELOAD);
    const terminal = open();
    await terminal.enter(tag);
    await eventually(() => {
      const shown = terminal.text().includes('Approval ');
      terminal.press('y', 'Enter');
      return shown;
    });
    expect(await terminal.shows(DECISION)).toMatch(/Command +touch \/tmp\/\\u0430\\tb\n/);
    await terminal.answer(DECISION, 'no not tonight');
    await terminal.shows('Done.');
    expect(ran()).toEqual([]);
    expect(resultsIn(requests.at(-1)!)[0]).toContain('not tonight');
  });

  test('an approval outlives a killed server, and all are approved with one ticket', async () => {
    const { tag, ran, host } = await wantingToRun(RESTART, RELOAD);
    await nocturne.ok(nocturne.admin.put(`/v1/objects/${host.id}/change-policy`, { requireTicket: true }));
    const terminal = open();
    await terminal.enter(tag);
    await terminal.shows(DECISION);
    await nocturne.kill();
    await nocturne.start();
    await terminal.answer(DECISION, 'all');
    await terminal.answer(/Ticket:$/, 'CHG-7');
    expect((await terminal.shows(/Done.*You>$/s)).match(/✓/g)).toHaveLength(2);
    expect(ran()).toEqual([RESTART, RELOAD]);
  }, 90_000);

  test('a prompt goes away when someone else decides', async () => {
    const { tag } = await wantingToRun(RESTART);
    const terminal = open(['--plain']);
    await terminal.enter(tag);
    const [, id] = /Approve (\d+)/.exec(await terminal.shows(DECISION))!;
    await nocturne.approve({ id: Number(id) });
    await terminal.shows(/settled elsewhere.*Done/s);
  });

  test('Ctrl-C stops the turn, a paste is one message, and a chat is resumed with its input history', async () => {
    const { tag, requests } = nocturne.script((request) => {
      const [{ text }, ...since] = sinceLastMessage(request);
      if (!text.includes('one\ntwo')) return hang(request);
      return since.length === 0 ? CHOOSE : { text: 'Chosen.' };
    });
    const terminal = open();
    await terminal.enter(tag);
    await eventually(() => requests.length > 0);
    terminal.press('C-c');
    await terminal.shows(/Stopped.\nYou>$/);
    terminal.paste('one\ntwo');
    await terminal.shows(/two$/);
    terminal.press('Enter');
    await terminal.answer(/1 to 2:$/, '2');
    await terminal.shows(/Chosen.\s+You>$/);
    expect(resultsIn(requests.at(-1)!).join()).toContain('west');
    await terminal.enter('/history password=heron-gravel-17');
    await terminal.shows(/None.\s+You>$/);
    terminal.press('C-d');
    const [, id] = /--resume (\d+)\nexit 0/.exec(await terminal.shows('exit 0'))!;

    const again = open(['--resume', id]);
    await again.shows(/Chosen.\s+You>$/);
    again.press('Up');
    await again.shows(new RegExp(`You> ${tag}$`));
    expect(statSync(join(folder, '.config/nocturne/history')).mode & 0o777).toBe(0o600);
  });

  test('slash commands, after a login that is asked for', async () => {
    const host = await nocturne.addHost();
    const terminal = open(['-s', nocturne.url, '-u', 'admin', '--no-save-session'], {});
    await terminal.shows('Password:');
    terminal.press(ADMIN_PASSWORD, 'Enter');
    for (const [command, expected] of [
      ['/mode overlord', 'mode overlord, permission ask'],
      ['/provider nowhere', 'provider: choose one of'],
      [`/object ${host.name}`, `Context: ${host.name}`],
      ['/incident 456', 'unknown incident 456'],
      ['/status', new RegExp(`Context +${host.name}`)],
      ['/history no-such-words', 'None.'],
      ['/constructor', 'There is no command'],
      ['/q', 'exit 0'],
    ] as const) {
      await terminal.enter(command);
      await terminal.shows(expected);
    }
    expect(terminal.text()).not.toContain(ADMIN_PASSWORD);
    const [, id] = /Chat (\d+)/.exec(terminal.text())!;
    expect((await nocturne.admin.get(`/v1/chats/${id}`)).status).toBe(404);
  });
});

describe('with a single message', () => {
  test('standard output holds only the reply', async () => {
    const { tag } = nocturne.script(() => ({ text: '**All** is well.' }));
    expect(await pipe([], `${tag}\n`)).toEqual({ code: 0, stdout: '**All** is well.\n', stderr: '' });
  });

  test('it approves nothing, answers nothing, and its exit code says so', async () => {
    const { tag, ran } = await wantingToRun(RESTART, RELOAD);
    expect(await pipe([tag], 'y\ny\n')).toMatchObject({ code: 2, stderr: expect.stringContaining(RESTART) });
    expect(ran()).toEqual([]);
    expect((await pipe([nocturne.script(replies(CHOOSE)).tag])).code).toBe(2);
  });

  test('a failed turn is exit code 1', async () => {
    const { tag } = nocturne.script(() => ({ status: 401, error: 'bad key' }));
    expect(await pipe([tag])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('bad key'),
    });
  });

  test("nxai's variables log in, and the session is saved for that user until it is cleared", async () => {
    const { tag } = nocturne.script(() => ({ text: 'Hello.' }));
    const server = ['-s', '127.0.0.1', '--port', new URL(nocturne.url).port];
    const env = { NETXMS_SERVER: nocturne.url, NETXMS_USER: 'admin', NETXMS_PASSWORD: ADMIN_PASSWORD };
    expect((await pipe([tag], '', env)).code).toBe(0);
    expect((await pipe([...server, tag], '', {})).code).toBe(0);
    expect((await pipe([...server, '-u', 'viewer', tag], '', {})).stderr).toContain('Not logged in');
    await pipe([...server, '--clear-session'], '', {});
    expect((await pipe([...server, tag], '', {})).stderr).toContain('Not logged in');
  });
});
