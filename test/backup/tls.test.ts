import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { findClientTools } from '../../embedded/find-postgres';
import { loginFor } from '../../features/backup/commands/archive/tools';
import { openDatabase } from '../support/database';

const REQUEST =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout - -addext subjectAltName=IP:127.0.0.1';
const pem = execFileSync('openssl', REQUEST.split(' '), { encoding: 'utf8', stdio: 'pipe' });
const folder = mkdtempSync(join(tmpdir(), 'nocturne-tls-'));
const authority = join(folder, 'ca.pem');

let logins = 0;
/** It agrees to TLS as Postgres does, and hangs up when the login begins. */
const server = createServer((socket) =>
  socket.once('data', () => {
    socket.write('S');
    const secure = new TLSSocket(socket, { isServer: true, key: pem, cert: pem }).on('error', () => {});
    secure.once('data', () => {
      logins++;
      secure.destroy();
    });
  }),
);
let pgDump: string;

beforeAll(async () => {
  writeFileSync(authority, pem);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { db, close } = await openDatabase();
  const [major] = await db.column<number>`select current_setting('server_version_num')::integer / 10000`;
  pgDump = join(await findClientTools(major!), 'pg_dump');
  await close();
});
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

test.each([
  ['sslmode=require', false],
  ['ssl=true', false],
  ['sslmode=require&sslrootcert=CA', true],
  ['sslmode=no-verify', true],
  ['sslmode=require&uselibpqcompat=true', true],
])('with %s, pg_dump trusts a self-signed server only if the driver would: %s', async (query, trusted) => {
  const { port } = server.address() as AddressInfo;
  const { dbname, env } = loginFor(`postgres://a:b@127.0.0.1:${port}/c?${query.replace('CA', authority)}`);
  logins = 0;
  const { stderr } = await promisify(execFile)(pgDump, [`--dbname=${dbname}`], { env }).catch(
    (error) => error,
  );
  expect([logins > 0, stderr.includes('certificate verify failed')]).toEqual([trusted, !trusted]);
});
