import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSshd } from '../../lab/sshd';
import { useEstate } from '../ssh/estate';
import { run } from './install';

const estate = useEstate();
const PASSPHRASE = 'öffne dich';
let sshd: Awaited<ReturnType<typeof startSshd>>;
let count = 0;

beforeAll(async () => {
  sshd = await startSshd();
});
afterAll(() => sshd.stop());

const newFile = () => join(sshd.folder, `key${++count}`);
const authorize = (publicKey: string) => appendFileSync(join(sshd.folder, 'user-key.pub'), publicKey);
const addNode = (privateKey: string, passphrase?: string) =>
  estate.addNode({ port: sshd.port, username: sshd.username, privateKey, passphrase });

async function puttyKey(type: string, parameters: string, passphrase = '') {
  const [file, secret] = [newFile(), newFile()];
  writeFileSync(secret, passphrase);
  await run('puttygen', [
    '-q',
    '-t',
    type,
    '--ppk-param',
    parameters,
    '--new-passphrase',
    secret,
    '-o',
    file,
  ]);
  authorize((await run('puttygen', ['-L', file])).stdout);
  return readFileSync(file, 'utf8');
}

describe.each(['rsa', 'ecdsa', 'ed25519'])('an %s key from puttygen logs in to OpenSSH', (type) => {
  test.each([
    ['version=3', undefined],
    // Inside Jest, Argon2 is thirty times slower than outside, so these are cheaper than the default.
    ['version=3,memory=256,passes=3', PASSPHRASE],
    ['version=3,kdf=argon2i,memory=64,passes=2,parallelism=2', PASSPHRASE],
    ['version=2', undefined],
    ['version=2', PASSPHRASE],
  ])('with %s and the passphrase %s', async (parameters, passphrase) => {
    const key = await puttyKey(type, parameters, passphrase);
    const node = await addNode(key.replaceAll('\n', '\r\n'), passphrase);
    expect((await estate.run(node, 'echo in')).output).toBe('in\n');
  });
});

test.each(['rsa', 'ecdsa'])('an %s key that ssh-keygen wrote as PKCS#8 logs in', async (type) => {
  const file = newFile();
  await run('ssh-keygen', ['-q', '-t', type, '-m', 'PKCS8', '-N', PASSPHRASE, '-f', file]);
  authorize(readFileSync(`${file}.pub`, 'utf8'));
  const node = await addNode(readFileSync(file, 'utf8'), PASSPHRASE);
  expect((await estate.run(node, 'echo in')).output).toBe('in\n');
});

test('a PuTTY key that cannot be used is refused, with the reason', async () => {
  const key = await puttyKey('ed25519', 'memory=64,passes=1', PASSPHRASE);
  await expect(addNode(key)).rejects.toThrow('no passphrase is given');
  await expect(addNode(key, 'wrong')).rejects.toThrow('the passphrase is wrong');
  await expect(addNode(key.slice(0, 200))).rejects.toThrow('not a complete PuTTY key');
  await expect(addNode(key.replace('Passes: 1', 'Passes: 999999'), PASSPHRASE)).rejects.toThrow('too long');
  await expect(addNode(await puttyKey('ed448', 'version=3'))).rejects.toThrow('its type is ssh-ed448');
});

test('a jump host that forbids forwarding says so', async () => {
  const gate = await startSshd({ config: ['AllowTcpForwarding no'] });
  try {
    const { port, username, privateKey } = gate;
    const jumpHostId = await estate.addNode({ port, username, privateKey }, { name: 'gate' });
    const { id } = await estate.addLabNode({ ssh: { jumpHostId }, fields: { name: 'inner' } });
    await expect(estate.run(id, 'true')).rejects.toThrow(
      'The jump host gate forbids forwarding to inner at 127.0.0.1',
    );
  } finally {
    await gate.stop();
  }
});
