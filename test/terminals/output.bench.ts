import { useNocturne } from '../support/nocturne';
import { startSshd } from '../support/sshd';
import { connect } from './client';

const nocturne = useNocturne();
let sshd: Awaited<ReturnType<typeof startSshd>>;
beforeAll(async () => {
  sshd = await startSshd();
});
afterAll(() => sshd.stop());

test('echo and throughput on OpenSSH', async () => {
  const { port, username, privateKey } = sshd;
  const node = { class: 'node', name: 'web1', address: '127.0.0.1', platform: 'linux' };
  const { id } = await nocturne.ok(
    nocturne.admin.post('/v1/objects', { ...node, ssh: { port, username, privateKey } }),
  );
  const terminal = await connect(nocturne.url, nocturne.admin.token, id);
  await terminal.shows(/[#$] $/);

  const timed = (keys: string, ending: string) =>
    new Promise<number>((resolve) => {
      const start = performance.now();
      let tail = '';
      terminal.socket.on('message', function look(data) {
        tail = tail.slice(-10) + data;
        if (!tail.includes(ending)) return;
        terminal.socket.off('message', look);
        resolve(Math.round(performance.now() - start));
      });
      terminal.press(keys);
    });
  const echoes: number[] = [];
  for (let key = 0; key < 50; key++) echoes.push(await timed(' ', ' '));
  process.stderr.write(`echo: ${echoes.sort((a, b) => a - b)[25]} ms\n`);
  for (const megabytes of [1, 20]) {
    const ms = await timed(`seq -f '%078g' ${megabytes * 12_500}; echo THE''END\r`, 'THEEND');
    process.stderr.write(`${megabytes} MB: ${ms} ms\n`);
  }
  terminal.socket.close();
}, 100_000);
