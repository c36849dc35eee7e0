import type { LabScript } from '../../lab/model';
import { createNetworkDevice } from '../../lab/network';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, LAB_PASSWORD, replies, resultsIn, useNocturne } from '../support/nocturne';
import { connect } from './client';

const nocturne = useNocturne();

/** A model that loads the skill and then makes these calls, one in each reply. */
const making = (...calls: ReturnType<typeof call>[]): LabScript =>
  replies(...[call('load-skill', { name: 'terminals' }), ...calls].map((made) => ({ calls: [made] })));

async function addSwitch(name: string) {
  const device = createNetworkDevice('ios', { hostname: name });
  return { ...(await nocturne.addDevice(name, device, { platform: 'ios' })), device };
}

test('typing passes the gate: a read runs, danger is blocked, a change is approved for one place', async () => {
  const { id, device } = await addSwitch('sw1');
  const engineer = await nocturne.addUser(['use-assistant', 'use-terminal'], { [id]: ['control'] });
  const terminal = await connect(nocturne.url, engineer.token, id);
  const type = (command: string) => call('type-in-terminal', { terminal: terminal.id, command });
  const standsAt = (prompt: string) =>
    eventually(async () => {
      const [shown] = await nocturne.db
        .column`select standing ->> 'prompt' from terminals where id = ${terminal.id}`;
      return shown === prompt;
    });
  const [uplink] = Object.keys(device.state.running.interfaces);
  await standsAt('sw1#');

  const script = making(
    call('list-terminals'),
    type('show version'),
    type('reload'),
    type(`configure terminal\ninterface ${uplink}`),
    type('shutdown'),
    type('end\ndelete flash:old.bin'),
  );
  const chat = await openChat(nocturne, script, {}, engineer);
  const turn = await chat.send();
  const pending = (nth: number) =>
    eventually(async () => {
      const { items } = await nocturne.ok(nocturne.admin.get(`/v1/approvals?runId=${turn.runId}`));
      return items.length === nth && items[0];
    });

  const first = await pending(1);
  expect(device.received).not.toContain('configure terminal');
  await nocturne.approve(first);

  // The same prompt after another line may be another interface.
  const stale = await pending(2);
  const before = await nocturne.db.column`select standing from terminals where id = ${terminal.id}`;
  await terminal.enter('description moved');
  await eventually(async () => {
    const [now] = await nocturne.db.column<any>`select standing from terminals where id = ${terminal.id}`;
    return now.prompt && now.doubt.entered > (before[0] as any).doubt.entered;
  });
  await nocturne.approve(stale);
  const renewed = await pending(3);
  expect(device.received).not.toContain('shutdown');
  await nocturne.approve(renewed);
  await nocturne.approve(await pending(4));
  await turn.ended();

  expect(resultsIn(chat.requests.at(-1)!).slice(1)).toEqual([
    expect.stringContaining('"node":"sw1","platform":"ios","focused":true,"prompt":"sw1#"'),
    expect.stringContaining('Cisco IOS'),
    expect.stringContaining('Blocked'),
    expect.stringContaining('sw1(config-if)#'),
    expect.stringContaining('sw1(config-if)#shutdown'),
    expect.stringMatching(/unknown/i),
  ]);
  expect(device.received.filter((line) => /^(reload|shutdown)/.test(line))).toEqual(['shutdown']);
  expect(device.state.running.interfaces[uplink]!.up).toBe(false);
  expect(device.state.files).toContain('old.bin');
  const { items: ledger } = await nocturne.ok(nocturne.admin.get(`/v1/ledger?nodeId=${id}`));
  expect(ledger.map(({ state }) => state)).toEqual(['unknown', 'done', 'done']);
  terminal.socket.close();
});

test("a chat is told nothing of another user's terminal", async () => {
  const { id } = await addSwitch('sw3');
  const owner = await nocturne.addUser(['use-terminal'], { [id]: ['control'] });
  const terminal = await connect(nocturne.url, owner.token, id);
  const { tag, requests } = nocturne.script(replies({ text: 'Hello.' }));
  const chat = await nocturne.admin.call('create-chat', {});
  await nocturne.admin.call('send-message', { id: chat.id, message: tag, terminal: terminal.id });
  await eventually(async () => requests.length > 0);
  expect(JSON.stringify(requests[0]!.messages)).not.toContain('sw3');
});

describeInBrowser('the terminals page', () => {
  const browser = useBrowser();

  test('a person types, asks about a selection, sees highlights and reads the record', async () => {
    await nocturne.admin.call('reset-setting', { name: 'AI.Briefing' });
    const { id, device } = await addSwitch('sw2');
    device.state.log.push(
      `%SEC-4-OOPS: somebody typed ${LAB_PASSWORD} as a name`,
      '\x1b[38;2;255;128;0mamber\x1b[0m',
    );
    const page = await browser.open(`${nocturne.url}/objects/${id}/terminal`);
    await page.getByRole('link', { name: 'Open a terminal' }).waitFor();
    const loadedXterm = () =>
      page.evaluate(
        `performance.getEntriesByType('resource').some(({ name }) => /TerminalsPage/.test(name))`,
      );
    expect(await loadedXterm()).toBe(false);
    await page.getByRole('link', { name: 'Open a terminal' }).click();
    const row = (text: string) => page.locator('.xterm-rows > div', { hasText: text });
    await row('sw2#').waitFor();
    await page.keyboard.type('show logging\n');
    await row('amber').waitFor();
    // Colours need styles, which the content security policy must not have stopped.
    expect(
      await row('amber')
        .locator('span')
        .first()
        .evaluate((span) => getComputedStyle(span).color),
    ).toBe('rgb(255, 128, 0)');

    const [{ id: terminal }] = (await nocturne.ok(nocturne.admin.get(`/v1/terminals?nodeId=${id}`))).items;
    const marks = [{ text: '%SEC-4-OOPS', note: 'A password was typed as a name', severity: 'error' }];
    const { tag, requests } = nocturne.script(
      making(call('focus-terminal', { terminal }), call('highlight-terminal-lines', { terminal, marks })),
    );
    await row('OOPS').click({ clickCount: 2, force: true, position: { x: 250, y: 6 } });
    await page.getByRole('button', { name: 'Explain' }).click();
    const message = page.getByRole('complementary', { name: 'Assistant' }).getByRole('textbox');
    await eventually(async () => (await message.inputValue()).includes('Explain this'));
    expect(await message.inputValue()).toMatch(
      /^> %SEC-4-OOPS: somebody typed \[secret:\w{8}\] as a name\n\nExplain/,
    );
    await message.pressSequentially(` ${tag}\n`);
    await page.getByRole('main').getByText('A password was typed as a name').waitFor();
    // The first request already has the node and the redacted screen, beyond the one line that was quoted.
    const first = JSON.stringify(requests[0]!.messages);
    expect(first).toMatch(/terminal in focus.*sw2.*show logging.*amber/);
    expect(first).not.toContain(LAB_PASSWORD);
    await page.locator('.xterm-decoration').waitFor({ state: 'attached' });
    await expectAccessible(page);

    await page.getByRole('main').getByRole('link', { name: 'History' }).click();
    await page.getByRole('link', { name: `Record ${terminal}` }).waitFor();
    await page.getByRole('link', { name: 'Terminals' }).first().click();
    await row('OOPS').waitFor();
    await page.keyboard.type('exit\n');
    await page.getByText('Closed: The session ended').waitFor();
    await page.getByRole('main').getByRole('link', { name: 'History' }).click();
    await page.getByRole('link', { name: `Record ${terminal}` }).click();
    await page
      .getByRole('main')
      .getByText(/somebody typed \[secret:/)
      .waitFor();
    await expectAccessible(page);
  });
});
