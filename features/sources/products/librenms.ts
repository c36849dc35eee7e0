import { isIP } from 'node:net';
import { z } from 'zod';
import { pluralize } from '../../../core/common/text';
import { bareToken, Rejection, type SourceClient } from '../client';
import { orRecordProblem, type Product, type SourceLink, type SourceNode } from '../snapshot';

/** Depending on its database driver, LibreNMS sends numbers as numbers or as text, and flags as either or as booleans. */
const number = z.coerce.number();
const text = z.string().nullish();

// The reply also holds each device's SNMP secrets. This schema drops them.
const deviceList = z
  .object({
    count: number,
    devices: z.array(
      z.object({
        device_id: number,
        hostname: z.string(),
        sysName: text,
        ip: text,
        overwrite_ip: text,
        os: text,
        type: text,
        location: text,
        disabled: number,
      }),
    ),
  })
  .refine(({ count, devices }) => count === devices.length, {
    path: ['count'],
    error: 'the list is cut short',
  });

const linkList = z.object({
  links: z.array(
    z.object({
      local_device_id: number,
      local_port_id: number,
      remote_device_id: number,
      remote_port_id: number,
      remote_hostname: text,
      remote_port: text,
      active: number,
    }),
  ),
});

const portList = z.object({ ports: z.array(z.object({ port_id: number, ifName: text })) });

export function signedIn(client: SourceClient): SourceClient {
  return client.sending({ 'X-Auth-Token': bareToken(client.login.token ?? '') });
}

/** The list has no pages. */
async function readNodes(client: SourceClient): Promise<SourceNode[]> {
  const { devices } = await client.json(deviceList, '/api/v0/devices');
  return devices.map((device) => ({
    id: String(device.device_id),
    name: (isIP(device.hostname) && device.sysName) || device.hostname,
    address: device.overwrite_ip || device.ip || device.hostname,
    platformNames: [device.os],
    site: device.location,
    role: device.type,
    status: device.disabled ? 'disabled' : 'active',
  }));
}

/** Older releases answer 404 if there are no links. */
function noLinks(error: unknown): z.output<typeof linkList> {
  if (error instanceof Rejection && error.message.endsWith('Links do not exist')) return { links: [] };
  throw error;
}

async function readLinks(client: SourceClient): Promise<SourceLink[]> {
  const { links } = await client.json(linkList, '/api/v0/resources/links').catch(noLinks);
  if (links.length === 0) return [];
  const { ports } = await client.json(portList, '/api/v0/ports', { query: { columns: 'port_id,ifName' } });
  const portNames = new Map(ports.map((port) => [port.port_id, port.ifName]));
  return links
    .filter(({ active }) => active)
    .map((link) => [
      { nodeId: String(link.local_device_id), port: portNames.get(link.local_port_id) },
      {
        nodeId: link.remote_device_id ? String(link.remote_device_id) : undefined,
        name: link.remote_hostname,
        port: portNames.get(link.remote_port_id) ?? link.remote_port,
      },
    ]);
}

export const librenms: Product = {
  test: async (client) =>
    `LibreNMS lists ${pluralize((await readNodes(signedIn(client))).length, 'device')}.`,

  async snapshot(client) {
    const nodes = await readNodes(signedIn(client));
    const problems: string[] = [];
    return { nodes, links: (await orRecordProblem(problems, readLinks(signedIn(client)))) ?? [], problems };
  },
};
