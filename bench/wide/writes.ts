import { timed } from '../support';
import { DEVICE_ROUTES } from './devices';
import { call, type Input, type Route, type RouteKey, routesFor } from './openapi';
import { isRead } from './reads';
import type { Group, Pass } from './rows';
import { isSkipped } from './skipped';
import { valueToWrite } from './values';
import { type Make, PARTICULARS } from './write-inputs';

/** Calls a route with an input that is made for it, and `given` on top. */
async function prepare(
  pass: Pass,
  routes: Route[],
  key: RouteKey,
  given: Input = {},
): Promise<() => Promise<Input>> {
  const route = routes.find((candidate) => candidate.key === key);
  if (!route) throw new Error(`There is no route ${key}`);
  const make = makerOf(pass, routes);

  const wanted = route.fields.filter(
    ({ name, required }) => required || (route.method === 'PATCH' && name === 'description'),
  );
  const input: Input = Object.fromEntries(
    wanted.map(({ name, schema }) => [name, valueToWrite(name, schema, pass)]),
  );
  const particular = { ...(await PARTICULARS[key]?.(pass, make)), ...given };

  // What a route changes or deletes is made first, by the POST to its collection.
  const [, collection, parameter = ''] = /^(.*?)\/\{(\w+)\}/.exec(route.path) ?? [];
  const creator = routes.find(({ method, path }) => method === 'POST' && path === collection);
  if (creator && !(parameter in particular)) {
    const made = await make(creator.key);
    input[parameter] = made[parameter === 'name' ? 'name' : 'id'] ?? made.chatId;
  }
  return async () => JSON.parse((await call(pass, route, { ...input, ...particular })) || '{}');
}

function makerOf(pass: Pass, routes: Route[]): Make {
  return async (key, input) => (await prepare(pass, routes, key, input))();
}

export async function maker(pass: Pass): Promise<Make> {
  return makerOf(pass, await routesFor(pass));
}

export const writes: Group = {
  name: 'API writes',
  samples: 2,
  async rows(pass) {
    // A write costs the same for everybody, once its objects have been looked up as in a read.
    if (pass.user.name !== 'admin') return [];
    const routes = await routesFor(pass);
    return routes
      .filter((route) => !isRead(route) && !isSkipped(route.key) && !DEVICE_ROUTES.includes(route.key))
      .map(({ key }) => ({ name: key, sample: async () => timed(await prepare(pass, routes, key)) }));
  },
};

/** Makes a row of each kind that the estate is not filled with, for the reads to find. */
export async function addSingles(pass: Pass): Promise<void> {
  const make = await maker(pass);
  for (const key of ['create-channel', 'create-server-action', 'create-source', 'create-playbook'] as const)
    await make(key);
  await make('create-provider', { name: 'spare' });
}
