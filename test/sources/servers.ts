import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { createNetbox } from '../../lab/netbox';

export { type Device, V1_TOKEN, V2_TOKEN } from '../../lab/netbox';

export const LIBRENMS_TOKEN = '9be4'.repeat(8);
export const NETXMS_LOGIN = { username: 'reader', password: 'amber-stoat-7310' };

const open: (() => Promise<unknown>)[] = [];
afterAll(() => Promise.all(open.map((close) => close())));

/** A loopback server that records its requests. `fault` may answer one first. */
export async function serve(routes: (app: express.Express) => void, tls?: { key: string; cert: string }) {
  const app = express().set('strict routing', true).use(express.json());
  const server = {
    url: '',
    requests: [] as express.Request[],
    fault: undefined as ((request: express.Request, response: express.Response) => unknown) | undefined,
    close() {
      listener.closeAllConnections();
      return new Promise((resolve) => listener.close(resolve));
    },
  };
  app.use((request, response, next) => {
    server.requests.push(request);
    if (!server.fault?.(request, response)) next();
  });
  routes(app);
  const listener = (tls ? createSecureServer(tls, app) : createServer(app)).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  open.push(server.close);
  return Object.assign(server, {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(listener.address() as AddressInfo).port}`,
  });
}

export async function startNetbox(...options: Parameters<typeof createNetbox>) {
  const { data, routes } = createNetbox(...options);
  return Object.assign(await serve(routes), { data });
}

export async function startLibrenms(data: { devices: object[]; links: object[]; ports: object[] }) {
  return serve((app) => {
    app.use((request, response, next) =>
      request.get('X-Auth-Token') === LIBRENMS_TOKEN
        ? next()
        : response.status(401).json({ message: 'Unauthenticated.' }),
    );
    const list = (name: keyof typeof data) => ({
      status: 'ok',
      [name]: data[name],
      count: data[name].length,
    });
    app.get('/api/v0/devices', (_, response) => response.json(list('devices')));
    app.get('/api/v0/ports', (_, response) => response.json(list('ports')));
    const ofDevice = (name: keyof typeof data) => (request: express.Request, response: express.Response) =>
      response.json({ [name]: data[name].filter((row: any) => String(row.device_id) === request.params.id) });
    app.get('/api/v0/devices/:id', ofDevice('devices'));
    app.get('/api/v0/devices/:id/ports', ofDevice('ports'));
    app.get('/api/v0/alerts', (_, response) =>
      response.json({
        alerts: data.devices.map(({ device_id, hostname }: any) => ({
          device_id,
          hostname,
          rule_id: 7,
          state: 2,
        })),
      }),
    );
    app.get('/api/v0/rules', (_, response) => response.json({ rules: [{ id: '7', name: 'Port down' }] }));
    app.get('/api/v0/logs/eventlog/:id', ({ params, query: { start = 0, limit } }, response) => {
      const logs = [1, 2, 3, 4, 5].map((n) => ({ message: `Event ${n} of ${params.id}` }));
      response.json({ total: '5', logs: logs.slice(Number(start), Number(start) + Number(limit)) });
    });
    app.get('/api/v0/resources/links', (_, response) =>
      data.links.length > 0
        ? response.json(list('links'))
        : response.status(404).json({ status: 'error', message: 'Links do not exist' }),
    );
  });
}

/** Two switches, 101 and 102, with a link between them, and a server, 103, that has no address yet. */
export async function startNetxms(prefix: string) {
  const sessions = new Set<string>();
  const node = (id: number, name: string, status: number, details: object) => ({
    id,
    name: `${prefix}-${name}`,
    status,
    ipAddress:
      id === 103 ? { family: 0, prefixLength: 0 } : { family: 2, address: `127.4.0.${id}`, prefixLength: 24 },
    ...details,
  });
  const capabilities = { isBridge: true, isLldp: true };
  const nodes = [
    node(101, 'a', 4, { sysDescription: 'Cisco IOS Software, C2960X', sysLocation: 'Riga', capabilities }),
    node(102, 'b', 6, { sysDescription: 'Juniper Networks, Inc. ex2300', sysLocation: '', capabilities }),
    node(103, 'c', 0, { platformName: 'Linux-x86_64', primaryName: 'localhost', capabilities: {} }),
  ];
  const alarms = [
    { id: 1, severity: 1, state: 1, source: 102, message: 'Fan is slow' },
    { id: 2, severity: 4, state: 0, source: 101, message: 'Node down' },
  ];
  const syslog = [1, 2, 3].map((second) => ({
    msg_timestamp: `2027-01-01T00:00:0${second}Z`,
    source_object_id: second === 3 ? 102 : 101,
    severity: 3,
    msg_text: `Link ${second} down`,
  }));
  const server = await serve((app) => {
    app.post('/v1/login', ({ body }, response) => {
      if (body?.password !== NETXMS_LOGIN.password)
        return response.status(403).json({ reason: 'Access denied' });
      const token = `session-${Math.random()}`;
      sessions.add(`Bearer ${token}`);
      return response.status(201).json({ token, userId: 7 });
    });
    app.use(({ headers }, response, next) =>
      sessions.has(headers.authorization!) ? next() : response.status(401).end(),
    );
    app.post('/v1/logout', ({ headers }, response) =>
      response.status(sessions.delete(headers.authorization!) ? 204 : 401).end(),
    );
    app.post('/v1/objects/search', ({ body }, response) =>
      body?.class || body?.name
        ? response.json(nodes.filter(({ name }) => name.includes(body.name ?? '')))
        : response.status(400).json({ reason: 'At least one search criteria should be set' }),
    );
    app.get('/v1/objects/:id', ({ params }, response) =>
      response.json(nodes.find(({ id }) => id === Number(params.id))),
    );
    app.get('/v1/objects/101/topology/l2', (_, response) =>
      response.json({
        objects: [],
        links: [{ object1: 101, object2: 102, port1: 'Gi0/1', port2: 'ge-0/0/1' }],
      }),
    );
    app.get('/v1/objects/102/topology/l2', (_, response) =>
      response.status(500).json({ reason: 'Unable to build L2 topology' }),
    );
    app.get('/v1/alarms', ({ query }, response) =>
      response.json(alarms.filter(({ source }) => !query.rootObject || source === Number(query.rootObject))),
    );
    app.get('/v1/objects/101/data-collection/current-values', (_, response) => {
      const metric = (id: number, name: string, value: string, timestamp: unknown) => ({
        id,
        name,
        value,
        timestamp,
      });
      const values = [
        metric(1, 'CPU', '12.3456789', '2027-01-01T00:00:00Z'),
        metric(2, 'Version', '15.2(7)', 1_798_761_600),
        metric(3, 'Fan', '', null),
      ];
      response.json({ objectId: 101, values });
    });
    app.get('/v1/objects/101/data-collection/1/history', (_, response) => {
      const bucket = (minute: number) => ({
        timestamp: `2027-01-01T00:0${minute}:00Z`,
        avg: minute,
        min: 0,
        max: 9,
      });
      response.json({ description: 'CPU', unitName: '%', values: [bucket(2), bucket(1)] });
    });
    app.post('/v1/logs/syslog/query', ({ body: { filters, offset, limit } }, response) => {
      if (limit > 10_000 || offset + limit > 100_000) return response.status(400).json({ reason: 'Too far' });
      const source = filters.find(({ column }) => column === 'source_object_id')?.value;
      const matching = syslog.filter((record) => !source || record.source_object_id === source).reverse();
      return response.json({ records: matching.slice(offset, offset + limit) });
    });
  });
  return Object.assign(server, { sessions });
}
