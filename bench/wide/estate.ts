import { randomBytes } from 'node:crypto';
import { ApiClient } from '../../cli/client';
import { logInToServer } from '../../cli/client/connection';
import { RIGHTS } from '../../core/access/actor';
import { Vault } from '../../core/access/vault';
import type { Db } from '../../core/store/db';
import { PASSWORD, startInstantModel, startServers, startSubject } from '../support';
import { FIRST_SITE, fill } from './fill';

export interface User {
  name: 'admin' | 'restricted';
  /** The id of the first row that they own, in each table whose rows have owners. */
  own: number;
  token: string;
  client: ApiClient;
}

export interface Estate {
  nodes: number;
  isSmall: boolean;
  db: Db;
  users: [admin: User, restricted: User];
}

async function userOf(admin: ApiClient, name: User['name'], own: number): Promise<User> {
  const { token } = await logInToServer(admin.server, name, PASSWORD);
  return { name, own, token, client: new ApiClient(admin.server, token) };
}

/** A real Nocturne with `nodes` nodes, a hundred to a site. The restricted user has the first site. */
export async function startEstate(nodes: number): Promise<Estate> {
  const [{ db, env }, model] = await Promise.all([startServers(), startInstantModel()]);
  const key = randomBytes(32);
  const { client } = await startSubject(model, { ...env, NOCTURNE_SECRET_KEY: key.toString('hex') });
  await client.call('change-setting', { name: 'Polling.Interval', value: 0 });
  const rights = RIGHTS.filter((right) => right !== 'administer');
  const restricted = { username: 'restricted', password: PASSWORD, rights };
  const { id } = await client.call('create-user', restricted);
  await fill(db, new Vault(key), nodes);
  await client.call('set-grant', { objectId: FIRST_SITE, principalId: id, rights: ['control', 'modify'] });
  return {
    nodes,
    isSmall: nodes < 1000,
    db,
    users: [await userOf(client, 'admin', 1), await userOf(client, 'restricted', 2)],
  };
}
