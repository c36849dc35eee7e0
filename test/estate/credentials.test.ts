import { utils } from 'ssh2';
import { allSecretValues, openCredential } from '../../core/access/credentials';
import { findNode } from '../../core/estate/objects';
import { eventually } from '../support/eventually';
import { type Estate, startEstate } from './support';

let estate: Estate;
beforeAll(async () => {
  estate = await startEstate();
});
afterAll(() => estate.close());

async function loginOf(node: number) {
  const { credentialId } = await findNode(estate.db, estate.admin.actor, node);
  return openCredential(estate.db, estate.services.vault, credentialId!);
}

async function shared(name: string): Promise<number> {
  return (await estate.admin.post('/v1/credentials', { name, username: name, password: `${name}-secret` }))
    .body.id;
}

test("the nearest container's credential is inherited, and a rotation reaches its heirs and the redactor", async () => {
  const outer = await estate.container('Outer', { credentialId: await shared('outer') });
  const credentialId = await shared('inner');
  const inner = await estate.container('Inner', { parentId: outer, credentialId });
  const node = await estate.node('heir', { parentId: inner });
  expect(await loginOf(node)).toMatchObject({ username: 'inner', password: 'inner-secret' });

  let heard = false;
  estate.services.bus.subscribe('credentials', () => (heard = true));
  await estate.admin.put(`/v1/credentials/${credentialId}`, {
    name: 'inner',
    username: 'u',
    password: 'rotated',
    sudoPassword: 'root-too',
  });
  await eventually(() => heard);
  expect(await loginOf(node)).toMatchObject({ password: 'rotated', enablePassword: 'root-too' });
  expect((await allSecretValues(estate.db, estate.services.vault)).sort()).toEqual([
    'outer-secret',
    'root-too',
    'rotated',
  ]);

  expect((await estate.admin.delete(`/v1/credentials/${credentialId}`)).status).toBe(409);
  await estate.admin.patch(`/v1/objects/${inner}`, { credentialId: null });
  expect((await estate.admin.delete(`/v1/credentials/${credentialId}`)).status).toBe(204);
  expect((await loginOf(node)).username).toBe('outer');
});

test('no reply and no row holds a secret in the clear', async () => {
  await shared('kept');
  const node = await estate.node('secretive', { ssh: { username: 'ops', password: 'kept-secret' } });
  const seen: unknown[] = [
    ...(await estate.db.column`select encode(secret, 'escape') from credentials`),
    ...(await estate.db.column`select objects::text from objects union all select audit::text from audit`),
  ];
  for (const path of ['/v1/credentials', '/v1/objects', `/v1/objects/${node}`]) {
    const { status, body } = await estate.admin.get(path);
    expect(status).toBe(200);
    seen.push(body);
  }
  expect(JSON.stringify(seen)).not.toContain('kept-secret');
});

test('a private key is refused unless it can be used', async () => {
  const pair = utils.generateKeyPairSync('ecdsa', {
    bits: 256,
    passphrase: 'open sesame',
    cipher: 'aes256-ctr',
    rounds: 1,
  });
  const save = (name: string, ssh: object) => estate.node(name, { ssh: { username: 'ops', ...ssh } });

  await expect(save('key', { privateKey: 'not a key' })).rejects.toThrow('400: privateKey');
  await expect(save('key', { privateKey: pair.public })).rejects.toThrow('.pub');
  await expect(save('key', { privateKey: pair.private })).rejects.toThrow('passphrase');
  await expect(save('key', { privateKey: pair.private, passphrase: 'wrong' })).rejects.toThrow(
    '400: privateKey',
  );
  await expect(save('key', {})).rejects.toThrow('password or a privateKey');
  const fromWindows = `\uFEFF${pair.private.replaceAll('\n', '\r\n')}`;
  const node = await save('key', { privateKey: fromWindows, passphrase: 'open sesame' });
  const { privateKey, passphrase } = await loginOf(node);
  expect(utils.parseKey(privateKey!, passphrase)).toMatchObject({ type: 'ecdsa-sha2-nistp256' });
});

describe('someone with "modify" who is no administrator', () => {
  const own = { username: 'mine', password: 'my-own-password' };
  let editor, credentialId, site, bare, heir, loose, bastion;

  beforeAll(async () => {
    credentialId = await shared('site');
    site = await estate.container('Site', { credentialId });
    bare = await estate.container('Bare');
    heir = await estate.node('site-1', { parentId: site });
    loose = await estate.node('loose', { parentId: bare });
    bastion = await estate.node('bastion', { parentId: bare });
    await estate.node('behind', { parentId: site, ssh: { jumpHostId: bastion } });
    editor = await estate.asUser({ grants: { modify: [site, bare], control: [bastion] } });
  });

  test('cannot send a stored credential to a place of their choosing', async () => {
    const elsewhere = { class: 'node', name: 'elsewhere', address: '127.0.0.66' };
    const withOwnLogin = await estate.node('site-2', { parentId: bare, ssh: own });
    const replies = [
      await editor.patch(`/v1/objects/${heir}`, { address: '127.0.0.66' }),
      await editor.patch(`/v1/objects/${heir}`, { ssh: { port: 2222 } }),
      await editor.patch(`/v1/objects/${heir}`, { ssh: { jumpHostId: bastion } }),
      await editor.patch(`/v1/objects/${withOwnLogin}`, { address: '127.0.0.66' }),
      await editor.patch(`/v1/objects/${withOwnLogin}`, { credentialId: null }),
      await editor.patch(`/v1/objects/${loose}`, { credentialId }),
      await editor.patch(`/v1/objects/${loose}`, { parentId: site }),
      await editor.patch(`/v1/objects/${bare}`, { parentId: site }),
      await editor.patch(`/v1/objects/${bare}`, { credentialId }),
      await editor.patch(`/v1/objects/${bastion}`, { address: '127.0.0.66', ssh: own }),
      await editor.post('/v1/objects', { ...elsewhere, parentId: site }),
      await editor.post('/v1/objects', { ...elsewhere, parentId: bare, credentialId }),
      await editor.get('/v1/credentials'),
    ];
    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 403));
    expect((await editor.get(`/v1/objects/${heir}`)).body.address).toBe('127.0.0.1');
  });

  test('cannot have commands judged by the policy of another platform', async () => {
    expect((await editor.patch(`/v1/objects/${heir}`, { platform: 'ios' })).status).toBe(403);
    expect((await editor.patch(`/v1/objects/${loose}`, { platform: 'ios' })).status).toBe(200);
  });

  test('can edit the rest of the record, and an address together with a login of their own', async () => {
    const same = { address: '127.0.0.1', ssh: { port: 22 } };
    expect((await editor.patch(`/v1/objects/${heir}`, { tags: ['edge'], ...same })).status).toBe(200);
    expect((await editor.patch(`/v1/objects/${heir}`, { address: '127.0.0.66', ssh: own })).status).toBe(200);
    expect(await loginOf(heir)).toMatchObject(own);
    const added = await editor.post('/v1/objects', {
      class: 'node',
      name: 'added',
      address: '127.0.0.67',
      parentId: site,
      ssh: own,
    });
    expect(added.status).toBe(201);
  });
});
