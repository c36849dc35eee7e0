import { generateKeyPairSync } from 'node:crypto';
import { createCredential, replaceCredential } from '../../core/access/credentials';
import { DeviceUnreachable } from '../../core/devices';
import { asksForPassword } from '../../core/devices/ssh/authentication';
import { operations } from '../../features/ssh/routes';
import { createLinuxHost } from '../../lab/linux';
import { generateKey, startLabSsh } from '../../lab/ssh';
import { signal, useEstate } from './estate';

const estate = useEstate();
const refusal = (pattern: RegExp) => ({ name: 'Refusal', message: expect.stringMatching(pattern) });
const write = { beforeSend: async () => {} };

async function operate(name: string, input = {}): Promise<any> {
  const operation: any = operations.find((candidate) => candidate.name === name);
  return operation.output.parse(await operation.handler(estate.context(), operation.input.parse(input)));
}

describe('authentication', () => {
  test('answers a keyboard-interactive password prompt', async () => {
    const { id } = await estate.addLabNode({ methods: ['keyboard-interactive'] });
    expect(await estate.run(id, 'whoami')).toMatchObject({ ok: true });
  });

  test.each([
    [['Password: ', 'Token: '], ['right horse']],
    [['Token: ', 'Password: '], []],
  ])('never gives the password to a token prompt: %j', async (prompts, answers) => {
    const { id, lab } = await estate.addLabNode({ methods: ['keyboard-interactive'], prompts });
    await expect(estate.run(id, 'whoami')).rejects.toMatchObject(refusal(/asks "Token:"/));
    expect(lab.logins).toEqual([{ method: 'keyboard-interactive', answers, accepted: false }]);
  });

  test.each([
    ['Password:', true],
    ["otp@code-1's password: ", true],
    ['Enter your new site code.\nTACACS password: ', true],
    ['Passwort: ', true],
    ['One-time password (OATH) for ops: ', false],
    ['Password + token: ', false],
    ['New password: ', false],
    ['(current) UNIX password: ', false],
    ['Your password is fine.\nVerification code: ', false],
  ])('%j asks for the password: %s', (prompt, expected) => {
    expect(asksForPassword({ prompt })).toBe(expected);
  });

  test('falls back from a refused key to the password', async () => {
    const { id, lab } = await estate.addLabNode({ ssh: { privateKey: generateKey() } });
    await estate.run(id, 'true');
    expect(lab.logins.map(({ method, accepted }) => [method, accepted])).toEqual([
      ['publickey', false],
      ['password', true],
    ]);
  });

  test('says so when the server takes nothing that the credential has', async () => {
    const { id } = await estate.addLabNode({ methods: ['publickey'] });
    await expect(estate.run(id, 'true')).rejects.toMatchObject(refusal(/accepts only publickey/));
  });

  test('a node without a credential is refused, and one that is down is unreachable', async () => {
    await expect(estate.run(await estate.addNode({}), 'true')).rejects.toMatchObject(
      refusal(/no SSH credential/),
    );
    const { id, lab } = await estate.addLabNode();
    await lab.close();
    await expect(estate.run(id, 'true')).rejects.toBeInstanceOf(DeviceUnreachable);
  });
});

describe('old algorithms', () => {
  test.each([
    [{ kex: ['diffie-hellman-group14-sha1'] }, 'key exchange'],
    [{ kex: ['diffie-hellman-group1-sha1'] }, 'key exchange'],
    [{ cipher: ['aes128-cbc'] }, 'cipher'],
    [{ cipher: ['3des-cbc'] }, 'cipher'],
    [{ cipher: ['aes128-ctr'], hmac: ['hmac-md5'] }, 'MAC'],
  ])('%j needs the setting', async (algorithms: any, mismatch) => {
    const { id } = await estate.addLabNode({ algorithms, ident: 'Cisco-1.25' });
    await expect(estate.run(id, 'true')).rejects.toMatchObject(
      refusal(new RegExp(`${mismatch}.*ssh.legacyAlgorithms`)),
    );
    await estate.update(id, { ssh: { legacyAlgorithms: true } });
    expect(await estate.run(id, 'true')).toMatchObject({ ok: true });
  });
});

describe('host keys', () => {
  const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .toString();

  test('a changed key is refused before any login, until it is forgotten', async () => {
    const { id, lab, login } = await estate.addLabNode({ hostKeys: [generateKey()] });
    await estate.run(id, 'true');
    await lab.close();
    const impostor = await startLabSsh(createLinuxHost('other'), {
      ...login,
      port: lab.port,
      hostKeys: [rsa],
    });
    try {
      await expect(estate.run(id, 'true')).rejects.toMatchObject(refusal(/host key of \w+ has changed/));
      expect(impostor.logins).toEqual([]);
      const { items } = await operate('list-host-keys');
      await operate(
        'forget-host-key',
        items.find(({ endpoint }: any) => endpoint === `127.0.0.1:${lab.port}`),
      );
      expect(await estate.run(id, 'hostname')).toMatchObject({ output: 'other\n' });
    } finally {
      await impostor.close();
    }
  });

  test('first logins at once agree, and a server that gains a better type of key has not changed', async () => {
    const { id, lab, login } = await estate.addLabNode({ hostKeys: [rsa] });
    await Promise.all([1, 2, 3].map(() => estate.run(id, 'true')));
    await lab.close();
    const upgraded = await startLabSsh(createLinuxHost('web1'), {
      ...login,
      port: lab.port,
      hostKeys: [generateKey(), rsa],
    });
    expect(await estate.run(id, 'true', write).finally(upgraded.close)).toMatchObject({ ok: true });
  });
});

describe('a rotated password', () => {
  async function addFleet(username: string, more = {}) {
    const fleet = [];
    for (let index = 0; index < 12; index++) fleet.push(await estate.addLabNode({ username, ...more }));
    return fleet;
  }
  const refusedBy = (fleet: Awaited<ReturnType<typeof addFleet>>) =>
    fleet.flatMap(({ lab }) => lab.logins).filter(({ accepted }) => !accepted).length;

  test('is sent once to a node that refuses, and not again until it is edited', async () => {
    const { id, lab, login } = await estate.addLabNode();
    lab.account.password = 'rotated';
    await expect(estate.run(id, 'true')).rejects.toMatchObject(refusal(/wrong user name or password/));
    await expect(estate.run(id, 'true')).rejects.toMatchObject(refusal(/will not be sent there again/));
    expect(lab.logins).toHaveLength(1);
    await estate.update(id, { ssh: { ...login, password: 'rotated' } });
    expect(await estate.run(id, 'true')).toMatchObject({ ok: true });
  });

  test('costs three refusals, though it just worked, each node has its own copy, and two workers fan out', async () => {
    const fleet = await addFleet('copied');
    const workers = [estate.context().devices, (await estate.startWorker()).devices];
    const fanOut = () =>
      Promise.allSettled(
        fleet.map(({ id }, index) => workers[index % 2]!.run(id, 'true', { signal, ...write })),
      );
    expect((await fanOut()).map(({ status }) => status)).not.toContain('rejected');

    for (const { lab } of fleet) lab.refuseLogins = true;
    expect((await fanOut()).map(({ reason }: any) => reason.name)).toEqual(Array(12).fill('Refusal'));
    expect(refusedBy(fleet)).toBe(3);
    expect(
      await estate.context().db.all`select title, recipient_right from messages where title like '%copied%'`,
    ).toEqual([{ title: 'The SSH credential of copied is suspended', recipientRight: 'administer' }]);

    for (const { lab } of fleet) lab.refuseLogins = false;
    const { items } = await operate('list-suspended-credentials');
    await operate(
      'resume-credential',
      items.find(({ username }: any) => username === 'copied'),
    );
    expect((await fanOut()).map(({ status }) => status)).not.toContain('rejected');
  });

  test('a shared credential works again once it is corrected', async () => {
    const { db, vault } = estate.context();
    const login = { name: 'switches', username: 'shared', password: 'stale' };
    const credential = await createCredential(db, vault, login);
    const parentId = await estate.addNode(
      {},
      {
        class: 'container',
        address: undefined,
        platform: undefined,
        ssh: undefined,
        credentialId: credential.id,
      },
    );
    const fleet = await addFleet('shared', {
      inherit: true,
      fields: { parentId },
    });

    const before = await operate('check-nodes', { container: parentId });
    expect(before.items.filter(({ problem }: any) => /suspended/.test(problem))).toHaveLength(9);
    expect(refusedBy(fleet)).toBe(3);

    await replaceCredential(db, vault, credential.id, { ...login, password: 'right horse' });
    const after = await operate('check-nodes', { container: parentId });
    expect(after.items).toEqual(
      Array(12).fill(expect.objectContaining({ login: true, privileged: true, platform: 'linux' })),
    );
  });
});
