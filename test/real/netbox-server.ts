import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../embedded/ports';
import { connectionOf, createDatabase } from '../support/database';
import { cached, fromPyPI, run } from './install';
import { startServer } from './server';

const PACKAGES = ['netbox==4.7.3', 'psycopg-binary'];
const SECRET = 'only-for-this-test-'.repeat(3);

/** An admin, and a reader who has only the permissions that the manual asks for. */
const USERS = `
import json
from core.models import ObjectType
from users.models import ObjectPermission, Token, User
admin = User.objects.create(username='admin', is_superuser=True)
reader = User.objects.create(username='reader')
permission = ObjectPermission.objects.create(name='view', actions=['view'])
permission.users.add(reader)
models = 'device interface virtualmachine vminterface ipaddress prefix vlan circuit site'.split()
permission.object_types.set(ObjectType.objects.filter(model__in=models))
def token(user, version):
    made = Token(user=user, version=version, write_enabled=user.is_superuser)
    made.save()
    return made.token if version == 1 else f'nbt_{made.key}.{made.token}'
print(json.dumps({'admin': token(admin, 2), 'v1': token(reader, 1), 'v2': token(reader, 2)}))`;

function configuration(databaseUrl: string, redisPort: number) {
  const { host, port, user, password, name } = connectionOf(databaseUrl);
  const database = { HOST: host, PORT: port, USER: user, PASSWORD: password, NAME: name };
  const redis = (DATABASE: number) => ({ HOST: '127.0.0.1', PORT: redisPort, DATABASE });
  return `
ALLOWED_HOSTS = ['127.0.0.1']
DATABASES = ${JSON.stringify({ default: database })}
REDIS = ${JSON.stringify({ tasks: redis(0), caching: redis(1) })}
SECRET_KEY = '${SECRET}'
API_TOKEN_PEPPERS = {1: '${SECRET}'}
# Fewer than Nocturne asks for, so that a few devices need several pages.
MAX_PAGE_SIZE = 2
ISOLATED_DEPLOYMENT = True
CENSUS_REPORTING_ENABLED = False`;
}

/** A real NetBox with an empty database. */
export async function startNetbox() {
  const bin = await fromPyPI('netbox', PACKAGES);
  const root = mkdtempSync(join(tmpdir(), 'nocturne-netbox-'));
  const [port, redisPort] = [await freePort(), await freePort()];
  const database = await createDatabase();
  mkdirSync(join(root, 'conf'));
  writeFileSync(join(root, 'conf/configuration.py'), configuration(database.url, redisPort));
  const env = { PATH: process.env.PATH, NETBOX_ROOT: root };
  const manage = (...args: string[]) => promisify(execFile)(join(bin, 'netbox'), args, { env });

  const redisOptions = ['--bind', '127.0.0.1', '--port', String(redisPort), '--save', ''];
  const servers = [await startServer(redisPort, 'redis-server', redisOptions, { cwd: root })];
  async function stop() {
    await Promise.all(servers.map((server) => server.stop()));
    await database.drop();
    rmSync(root, { recursive: true });
  }
  try {
    // NetBox's migrations take minutes, so their result is kept.
    const schema = await cached('netbox-schema', PACKAGES, async (folder) => {
      await manage('migrate');
      mkdirSync(folder);
      await run('pg_dump', [
        '--clean',
        '--if-exists',
        '--no-owner',
        '--file',
        join(folder, 'dump.sql'),
        database.url,
      ]);
    });
    await run('psql', ['--quiet', '--file', join(schema, 'dump.sql'), database.url]);
    const tokens = JSON.parse((await manage('shell', '--verbosity', '0', '--command', USERS)).stdout);
    const gunicorn = ['--bind', `127.0.0.1:${port}`, '--preload', '--timeout', '120', 'netbox.wsgi'];
    servers.push(await startServer(port, join(bin, 'gunicorn'), gunicorn, { env: { ...env, HOME: root } }));

    const url = `http://127.0.0.1:${port}`;
    async function request(method: string, path: string, body?: object) {
      const headers = { Authorization: `Bearer ${tokens.admin}`, 'Content-Type': 'application/json' };
      const response = await fetch(`${url}/api/${path}/`, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`NetBox answered ${method} ${path} with ${response.status}: ${text}`);
      return text && JSON.parse(text);
    }
    const add = async (path: string, fields: object): Promise<number> =>
      (await request('POST', path, fields)).id;
    return { url, tokens, request, add, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
