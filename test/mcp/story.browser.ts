import { execFileSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { eventually } from '../support/eventually';
import { CLI, call, finish, replies, resultsIn, useNocturne } from '../support/nocturne';
import { asAssistant, assistantAt, DESK_TOKEN, overStdio, serveDesk } from './support';

const nocturne = useNocturne({ env: { NOCTURNE_MCP_STDIO: '1' } });

const newToken = (name: string) =>
  nocturne.ok(nocturne.admin.post('/v1/tokens', { name, rights: ['use-assistant'] }));
const cli = (args: string[], input = '') =>
  execFileSync(process.execPath, [CLI, 'mcp-server', ...args], {
    env: { NOCTURNE_URL: nocturne.url, NOCTURNE_TOKEN: nocturne.admin.token },
    encoding: 'utf8',
    input,
  });

test('a task uses the tools of a stdio server that was added from the command line', async () => {
  const { command, args } = overStdio();
  const created = cli(
    ['create', 'desk', '--description', 'Tickets.', '--env', 'DESK_PIN', '--', command, ...args],
    'north\n',
  );
  expect(created).toMatch(/close_ticket +on approval +read-only/);
  expect(cli(['mark', 'desk', 'misbehave'])).toContain('runs with no approval');

  const task = await nocturne.task(
    replies(
      { calls: [call('load-skill', { name: 'mcp-desk' })] },
      {
        calls: [call('mcp-desk_misbehave', { how: 'environment' }), call('mcp-desk_close_ticket', { id: 7 })],
      },
      finish('Closed.'),
    ),
  );
  await nocturne.approve(await task.approval());
  await task.until('completed');
  expect(task.requests[0]!.system).toContain('- mcp-desk: Tickets.');
  expect(resultsIn(task.requests.at(-1)!).slice(1)).toEqual([
    expect.stringContaining('DESK_PIN,PATH north'),
    expect.stringContaining('close_ticket 7'),
  ]);
});

test('an assistant on stdio reads at once, and follows its change through approval', async () => {
  const { name } = await nocturne.addHost();
  const env = { NOCTURNE_URL: nocturne.url, NOCTURNE_TOKEN: (await newToken('editor')).token };
  const client = new Client({ name: 'assistant', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env }));
  const assistant = asAssistant(client);
  const ssh = (command: string) => assistant.call('execute-ssh-command', { node: name, command });

  expect((await assistant.names()).filter((tool) => tool.startsWith('mcp-'))).toEqual([]);
  expect((await ssh('hostname')).text).toBe(name);
  expect(await ssh('rm -rf /')).toMatchObject({ isError: true, text: expect.stringContaining('Blocked') });

  const { pending } = await ssh('sudo systemctl restart nginx');
  const following = assistant.call('get-call-result', { call: pending.call });
  await nocturne.approve(pending.approval);
  expect(await following).toMatchObject({ isError: false, pending: undefined });
  expect(await nocturne.db.all`select state from ledger where call_id = ${pending.call}`).toEqual([
    { state: 'done' },
  ]);
  await eventually(
    async () => !(await nocturne.db.first`select from runs where kind = 'mcp' and ended_at is null`),
  );
});

test('a change is not made once it is rejected, or its token is revoked', async () => {
  const { name } = await nocturne.addHost();
  const { id, token } = await newToken('laptop');
  const assistant = await assistantAt(`${nocturne.url}/mcp`, token);
  const restart = async () =>
    (await assistant.call('execute-ssh-command', { node: name, command: 'sudo systemctl restart nginx' }))
      .pending;

  const first = await restart();
  await nocturne.admin.post(`/v1/approvals/${first.approval.id}/reject`, { reason: 'Not now' });
  expect(await assistant.call('get-call-result', { call: first.call })).toMatchObject({
    isError: true,
    text: expect.stringContaining('Not now'),
  });

  const second = await restart();
  await nocturne.admin.delete(`/v1/tokens/${id}`);
  await nocturne.approve(second.approval);
  const result = await eventually(
    async () => (await nocturne.admin.get(`/v1/calls/${second.call}`)).body.output,
  );
  expect(result).toContain('revoked');
  expect(await nocturne.db.all`select from ledger where node_name = ${name}`).toEqual([]);
});

describeInBrowser('the MCP page', () => {
  const browser = useBrowser();

  test('adds a server and marks a tool', async () => {
    const desk = await serveDesk();
    const page = await browser.open(`${nocturne.url}/admin/mcp`);
    await page.getByRole('button', { name: 'Add server' }).click();
    await page.getByLabel('Name').fill('tickets');
    await page.getByLabel('What it is for').fill('Find and close tickets.');
    await page.getByLabel('URL').fill(desk.url);
    await page.getByLabel('Headers').fill(`Authorization: Bearer ${DESK_TOKEN}`);
    await page.getByRole('button', { name: 'Connect and save' }).click();

    await page.getByRole('row', { name: 'Find and close' }).getByRole('button', { name: 'Tools' }).click();
    const tool = page.getByRole('dialog').getByRole('row', { name: 'find_ticket' });
    await tool.getByRole('button', { name: 'Mark read-only' }).click();
    await page.getByRole('button', { name: 'Mark it' }).click();
    await tool.getByRole('button', { name: 'Require approval' }).waitFor();
    await expectAccessible(page);
  });
});
