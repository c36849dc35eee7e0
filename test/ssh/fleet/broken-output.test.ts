import { writeFile } from 'node:fs/promises';
import fc from 'fast-check';
import { trimTruncatedOutput } from '../../../core/devices/truncated-output';
import { createRedactor } from '../../../core/redact';
import { startSshd, whyNoSshd } from '../../../lab/sshd';
import { eventually } from '../../support/eventually';
import { call, LAB_PASSWORD, ssh } from '../../support/nocturne';
import { fleet, useFleet } from './support';

const { nocturne, addSite, start, unasked, approved } = useFleet();
const COMMUNITY = 'Velvet-Otter-31';
const HALF_A_SECRET = LAB_PASSWORD.slice(0, 9);

/** A switch that breaks off in the middle of a stored password, on any line that has "crypto" in it. */
async function addBreakingSwitch(name: string, then: 'stalls' | 'drops') {
  const device = {
    attach(stream) {
      stream.write(`${name}#`);
      stream.on('data', (keys) => {
        const line = String(keys).trim();
        if (!line.includes('crypto')) return stream.write(`${line}\r\n${name}#`);
        stream.write(`${line}\r\nsnmp-server community ${COMMUNITY} RO\r\nnote ${HALF_A_SECRET}`);
        if (then === 'drops') stream.end();
      });
    },
  };
  return nocturne.addDevice(name, device, { platform: 'ios' });
}

function expectPartial(text: string) {
  expect(text).toMatch(/snmp-server community \S+ RO/);
  expect(text).not.toContain(COMMUNITY);
  expect(text).not.toContain(HALF_A_SECRET);
}

test.each(['stalls', 'drops'] as const)(
  'a read that %s is sent once, and gives its output so far',
  async (then) => {
    const { name, server } = await addBreakingSwitch(`read-${then}`, then);
    const input = { node: name, command: 'show crypto session', timeoutSeconds: 2 };
    const result = await unasked(call('execute-ssh-command', input));
    expect(result).toMatch(/status="failed".*\[Incomplete/s);
    expectPartial(result);
    expect(server.commands.filter((line) => line === input.command)).toHaveLength(1);
  },
);

test('a write that breaks off is unknown, and the ledger keeps its output so far', async () => {
  const { id, name } = await addBreakingSwitch('write-drops', 'drops');
  const result = await approved(ssh(name, 'clear crypto session'));
  expect(result).toContain('status="unknown"');
  expectPartial(result);
  const [entry] = (await nocturne.admin.get(`/v1/ledger?nodeId=${id}`)).body.items;
  expect(entry.state).toBe('unknown');
  expectPartial(entry.result);
  expect(nocturne.log()).not.toContain(COMMUNITY);
});

test('a write that stalls outlasts its timeout, and shows its output so far until it is cancelled', async () => {
  const { id, name } = await addBreakingSwitch('write-stalls', 'stalls');
  const input = { node: name, command: 'clear crypto session', timeoutSeconds: 1 };
  const task = await start(call('execute-ssh-command', input));
  await nocturne.approve(await task.approval());
  const running = await eventually(async () => (await task.run()).steps[1].calls[0].running);
  expectPartial(running.output);

  await nocturne.ok(nocturne.admin.post(`/v1/runs/${await task.runId()}/cancel`));
  const entry = async () => (await nocturne.admin.get(`/v1/ledger?nodeId=${id}`)).body.items[0];
  await eventually(async () => (await entry()).result.startsWith('Cancelled'));
  expect((await entry()).state).toBe('unknown');
});

test("a secret that a switch's output cap would split is left out", async () => {
  const [{ state }] = await addSite('capped', 1);
  const lines = Array(4095).fill('- '.repeat(31).padEnd(63, '-'));
  state.log = [...lines, `${'-'.repeat(64 - HALF_A_SECRET.length)}${LAB_PASSWORD}`, 'the end'];
  const result = await unasked(fleet('capped', 'show logging'));
  expect(result).toContain('passed the size limit');
  expect(result).not.toContain(HALF_A_SECRET.slice(0, 5));
});

(whyNoSshd ? test.skip : test)('so is one that the cap or a timeout would split on real Linux', async () => {
  const sshd = await startSshd();
  try {
    const { port, username, privateKey, folder } = sshd;
    const login = { port, username, privateKey, enablePassword: LAB_PASSWORD };
    const node = { class: 'node', name: 'real', address: '127.0.0.1', platform: 'linux', ssh: login };
    await nocturne.ok(nocturne.admin.post('/v1/objects', node));
    const filler = '- -\n'.repeat(64 * 1024).slice(HALF_A_SECRET.length);
    await writeFile(`${folder}/long`, `${filler}${LAB_PASSWORD}\n`);
    await writeFile(`${folder}/growing`, `first line\n${HALF_A_SECRET}`);
    const read = (command, timeoutSeconds?) =>
      unasked(call('execute-fleet-command', { nodes: ['real'], commands: [command], timeoutSeconds }));

    const [capped, timedOut] = await Promise.all([
      read(`cat ${folder}/long`),
      read(`cat ${folder}/growing; sleep 30`, 2),
    ]);
    expect(capped).toContain('passed the size limit');
    expect(timedOut).toMatch(/first line\n\[Incomplete\. The command timed out/);
    expect(capped + timedOut).not.toContain(HALF_A_SECRET);
  } finally {
    await sshd.stop();
  }
});

test('wherever output is cut, no part of a secret is left, even of one that wraps', () => {
  const redactor = createRedactor({ key: Buffer.alloc(32), secrets: ['ZQZQ-ZQZQ-ZQZQ'] });
  const output = [
    'note ZQZQ-ZQZQ-ZQZQ',
    'add comment=ZQZQ-ZQ\\\n    ZQ-ZQZQ',
    `${'.'.repeat(73)}ZQZQ-ZQ\nZQ-ZQZQ`,
    `-----BEGIN PRIVATE KEY-----\n${'ZQ'.repeat(32)}\nZQZQ\n-----END PRIVATE KEY-----`,
    'url: https://ops:ZQZQpass@example.net/',
  ];
  const property = fc.property(fc.shuffledSubarray(output), fc.nat(400), (lines, cut) => {
    expect(redactor.redact(trimTruncatedOutput(lines.join('\n').slice(0, cut)), 'routeros')).not.toContain(
      'ZQ',
    );
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
