import { createNetworkDevice } from '../../lab/network';
import { addSite } from '../support/sites';
import { type ByRoute, call, type Input, type RouteKey, routesFor } from './openapi';
import { type Group, rowOf } from './rows';
import { newName } from './values';

const USUAL_DEVICES = 10;

function inputsFor(container: string, nodes: string[]): ByRoute<Input> {
  return {
    'check-nodes': { container },
    'force-poll': { object: nodes[0] },
    'refresh-inventory': { container },
    'start-backup': { container },
    'discover-topology': { container },
    'take-snapshots': { container },
    'what-changed': { nodes, refresh: true },
    'find-suspects': { nodes: nodes.slice(0, 20), live: true },
    'compare-nodes': { nodes: nodes.slice(0, 20), live: true },
    'check-path': { from: nodes[0], to: nodes[1], live: true },
  };
}

export const DEVICE_ROUTES = Object.keys(inputsFor('', [])) as RouteKey[];

/** Adds a site of the lab's switches, which answer over SSH on loopback, and calls each route that waits for them. */
export const devices: Group = {
  name: 'Calls that wait for lab devices',
  samples: 2,
  async rows(pass) {
    if (pass.user.name !== 'admin') return [];
    const site = { name: newName(pass, 20), size: USUAL_DEVICES * pass.scale, platform: 'ios' } as const;
    const nodes: string[] = [];
    await addSite(pass.user.client, site, (hostname) => {
      nodes.push(hostname);
      return createNetworkDevice('ios', { hostname });
    });
    const inputs = inputsFor(site.name, nodes);
    return (await routesFor(pass)).flatMap((route) => {
      const input = inputs[route.key];
      return input ? rowOf(`${route.key} on a site of ${site.size}`, () => call(pass, route, input)) : [];
    });
  },
};
