import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { type ApiOptions, createApi } from '../../api/server';
import { ApiError, Client } from '../../client';
import type { ObjectRight, Right } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import { startSession } from '../../core/access/tokens';
import { createUser } from '../../core/access/users';
import { Vault } from '../../core/access/vault';
import { routeUpgrades } from '../../core/http/upgrades';
import { createRedactor } from '../../core/redact';
import { Bus } from '../../core/store/bus';
import { Leases } from '../../core/store/leases';
import type { Services } from '../../engine/gate/operation';
import { Registry } from '../../engine/gate/registry';
import { FEATURES } from '../../features';
import { adminOf } from './accounts';
import { openDatabase } from './database';

export { ADMIN_PASSWORD } from './accounts';

/**
 * `call` and `list` are the typed client's, and throw on a refusal. Tests of routes use `get`, `post` and the rest,
 * whose literal paths pin the public API. These send text or bytes as they are, and any other body as JSON.
 * They throw on an internal error, so that one cannot hide in a request whose reply the test does not read.
 */
export function clientFor(url: string, token?: string) {
  const authorization = token ? { Authorization: `Bearer ${token}` } : {};

  const typed = new Client(async (path, request) => {
    const response = await fetch(url + path, {
      ...request,
      headers: { ...authorization, ...request.headers },
    });
    if (!response.ok) throw new ApiError(response.status, `${response.status}: ${await response.text()}`);
    return response;
  });

  const send =
    (method: string) =>
    async (path: string, body?: unknown, headers: Record<string, string> = {}) => {
      const response = await fetch(url + path, {
        method,
        headers: { 'Content-Type': 'application/json', ...authorization, ...headers },
        body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
      });
      const text = await response.text();
      if (response.status === 500) throw new Error(`${method} ${path} answered 500: ${text}`);
      const isJson = response.headers.get('Content-Type')?.includes('json');
      return {
        status: response.status,
        body: (isJson ? JSON.parse(text) : text) as any,
        headers: response.headers,
      };
    };

  async function* events(path: string, headers: Record<string, string> = {}) {
    const response = await fetch(url + path, { headers: { ...authorization, ...headers } });
    if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
    const parsed = response
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { event, id, data } of parsed) yield { event, id, data: JSON.parse(data) };
  }

  return {
    token,
    call: typed.call.bind(typed),
    list: typed.list.bind(typed),
    get: (path: string, headers?: Record<string, string>) => send('GET')(path, undefined, headers),
    post: send('POST'),
    put: send('PUT'),
    patch: send('PATCH'),
    delete: send('DELETE'),
    events,
  };
}

interface TestUser {
  name?: string;
  password?: string;
  rights?: Right[];
  /** Object ids by right, as in `{ read: [4], control: [7] }`. */
  grants?: Partial<Record<ObjectRight, number[]>>;
}

/** An API on a loopback port, over services that the caller opened and will close. */
export async function serveApi(options: Partial<ApiOptions> & { services: Services }) {
  const { services } = options;
  const { db } = services;
  const server = createApi({ isReady: async () => true, ...options }).listen(0, '127.0.0.1');
  routeUpgrades(server);
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  async function signedIn(id: number) {
    const { token, username } = await startSession(db, id);
    return { ...clientFor(url, token), token, id, name: username, actor: (await loadActor(db, id))! };
  }

  async function asUser({ name, password, rights = [], grants = {} }: TestUser = {}) {
    const username = name ?? `user-${randomBytes(4).toString('hex')}`;
    const { id } = await createUser(db, { username, password, rights });
    for (const [right, objectIds] of Object.entries(grants)) {
      await db.run`
        insert into grants (principal_id, object_id, rights) select ${id}, unnest(${objectIds}::integer[]), ${[right]}
        on conflict (principal_id, object_id) do update set rights = grants.rights || excluded.rights`;
    }
    return signedIn(id);
  }

  return {
    url,
    server,
    db,
    services,
    admin: await signedIn(await adminOf(db)),
    anonymous: clientFor(url),
    asUser,
    withToken: (token: string) => clientFor(url, token),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** An API on a database of its own. It has no models, and no functions unless `services` brings `createRegistry()`. */
export async function startApi(
  options: Partial<Omit<ApiOptions, 'services'>> & { services?: Partial<Services> } = {},
) {
  const database = await openDatabase();
  const vault = new Vault(randomBytes(32));
  const redactor = createRedactor({ key: vault.derive('placeholders') });
  const noModel = () => Promise.reject(new Error('This test has no model'));
  const services: Services = {
    db: database.db,
    bus: await Bus.open(database.url),
    leases: new Leases(database.url),
    vault,
    models: {
      complete: noModel,
      inputLimit: noModel,
      serves: () => false,
      providerOf: () => undefined,
      providers: () => [],
    },
    registry: new Registry([], []),
    features: FEATURES,
    redact: async (text, platform) => redactor.redact(text, platform),
    conceal: async (text, platform) => redactor.conceal(text, platform),
    ...options.services,
  };
  const api = await serveApi({ ...options, services });
  return {
    ...api,
    async close() {
      await api.close();
      await Promise.all([services.bus.close(), services.leases.close()]);
      await database.close();
    },
  };
}

export type TestApi = Awaited<ReturnType<typeof startApi>>;
