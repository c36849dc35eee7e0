import fc from 'fast-check';
import { Output } from '../../core/devices/ssh/output';
import { eventually } from '../support/eventually';
import { signal, useEstate } from './estate';

const estate = useEstate();
const RESTART = 'sudo systemctl restart nginx';

test('the claim comes once, after the login and before the command', async () => {
  const { id, lab } = await estate.addLabNode();
  const seen: unknown[] = [];
  const beforeSend = async () => void seen.push([lab.logins.length, lab.commands.length]);
  expect(await estate.run(id, RESTART, { beforeSend })).toMatchObject({ ok: true, exitCode: 0 });
  expect(seen).toEqual([[1, 0]]);
  expect(lab.commands).toEqual([RESTART]);
});

test('nothing is sent when the claim is denied', async () => {
  const { id, lab } = await estate.addLabNode();
  const denied = new Error('denied');
  await expect(estate.run(id, RESTART, { beforeSend: () => Promise.reject(denied) })).rejects.toBe(denied);
  await estate.run(id, 'true');
  expect(lab.commands).toEqual(['true']);
});

test('nothing is claimed for a refused login, or a command that cannot be sent', async () => {
  const { id, lab } = await estate.addLabNode();
  const beforeSend = jest.fn();
  await expect(estate.run(id, 'echo \0', { beforeSend })).rejects.toThrow('NUL');
  await expect(estate.run(id, 'x'.repeat(40_000), { beforeSend })).rejects.toThrow('32 KB');
  lab.refuseLogins = true;
  await expect(estate.run(id, RESTART, { beforeSend })).rejects.toThrow('refused the login');
  expect(beforeSend).not.toHaveBeenCalled();
});

test.each(['drop-before', 'drop-after'] as const)(
  'a write that meets %s is an error, and is not resent',
  async (kind) => {
    const { id, lab } = await estate.addLabNode();
    await estate.run(id, 'true');
    lab.inject({ kind });
    await expect(estate.run(id, RESTART, { beforeSend: async () => {} })).rejects.toMatchObject({
      name: 'CommandInterrupted',
    });
    expect(lab.commands).toEqual(['true', RESTART]);
  },
);

test('a connection that dies during the claim is an error, and no other is tried', async () => {
  const { id, lab } = await estate.addLabNode();
  const beforeSend = async () => lab.dropConnections();
  await expect(estate.run(id, RESTART, { beforeSend })).rejects.toMatchObject({ name: 'CommandInterrupted' });
  expect(lab.logins).toHaveLength(1);
});

test('a pooled connection that died fails neither a read nor a write', async () => {
  const { id, lab } = await estate.addLabNode();
  await estate.run(id, 'true');
  for (const beforeSend of [undefined, async () => {}]) {
    const running = estate.run(id, 'uptime', { beforeSend });
    lab.dropConnections();
    expect(await running).toMatchObject({ ok: true });
  }
  expect(lab.commands).toEqual(['true', 'uptime', 'uptime']);
});

test('a hung command times out, and its connection is not used again', async () => {
  const { id, lab } = await estate.addLabNode();
  lab.inject({ kind: 'hang' });
  await expect(estate.run(id, 'uptime', { timeoutMs: 50 })).rejects.toMatchObject({ kind: 'timeout' });
  await estate.run(id, 'uptime');
  expect(lab.logins).toHaveLength(2);
});

test('closing logs out, and does not stop a write half way', async () => {
  const { id, lab } = await estate.addLabNode();
  const { devices } = await estate.startWorker();
  lab.inject({ kind: 'hang' });
  const outcome = devices.run(id, RESTART, { signal, beforeSend: async () => {} }).catch((error) => error);
  await eventually(() => lab.commands.length === 1);
  await devices.close();
  expect((await outcome).message).toContain('may still be running');
  await eventually(() => lab.openConnections === 0);
});

test('output is the longest whole prefix within the cap, however its bytes are split', () => {
  const text = fc.string({ unit: 'grapheme', maxLength: 30 }).filter((value) => !value.includes('\0'));
  const property = fc.property(text, fc.integer({ min: 1, max: 7 }), fc.nat(100), (value, size, cap) => {
    const bytes = Buffer.from(value);
    const output = new Output(cap);
    for (let start = 0; start < bytes.length; start += size)
      output.add('stdout', bytes.subarray(start, start + size));
    const { read } = new TextEncoder().encodeInto(value, new Uint8Array(cap));
    expect([output.finish(), output.truncated]).toEqual([value.slice(0, read), bytes.length > cap]);
  });
  fc.assert(property, { seed: 1 });
});
