import type express from 'express';

export const V1_TOKEN = '5f1c'.repeat(10);
export const V2_TOKEN = `nbt_Qm7RkT2wZp4x.${'Hn3v'.repeat(10)}`;

export interface Device {
  id: number;
  name: string | null;
  address?: string;
  platform?: string;
  site?: string;
  role?: string;
  status?: string;
}
type Listed = { id: number; name: string | null; site?: { slug: string } | null; device?: { id: number } };
type Cable = [device: number, port: string, farDevice: number, farPort: string];

/** A simulated NetBox: its data, which may be changed at any time, and the routes that serve it. */
export function createNetbox(devices: Device[], { maxPageSize = 2, cables = [] as Cable[] } = {}) {
  const data = { devices, cables, machines: [] as Device[] };
  const nested = (name?: string) =>
    name ? { id: 1, name, slug: name.toLowerCase().replaceAll(' ', '-') } : null;
  const serialise = ({ id, name, address, platform, site, role, status = 'active' }: Device) => ({
    id,
    name,
    status: { value: status, label: status },
    primary_ip: address ? { id, address: `${address}/24` } : null,
    platform: nested(platform),
    site: nested(site),
    role: nested(role),
  });
  const interfaces = () => {
    const names = new Map(data.devices.map(({ id, name }) => [id, name]));
    const end = (id: number, name: string) => ({ name, device: { id, name: names.get(id) } });
    return data.cables
      .filter(([a, , b]) => names.has(a) && names.has(b))
      .flatMap(([a, aPort, b, bPort], index) => [
        { id: 2 * index + 1, ...end(a, aPort), connected_endpoints: [end(b, bPort)] },
        { id: 2 * index + 2, ...end(b, bPort), connected_endpoints: [end(a, aPort)] },
      ]);
  };
  const list = (items: () => Listed[]) => (request: express.Request, response: express.Response) => {
    const { id__gt = 0, limit = 50, ordering, site, device_id } = request.query;
    if (site && !data.devices.some((device) => nested(device.site)?.slug === site)) {
      return response
        .status(400)
        .json({ site: [`Select a valid choice. ${site} is not one of the available choices.`] });
    }
    const all = items()
      .filter((item) => item.id > Number(id__gt) && (!site || item.site?.slug === site))
      .filter((item) => !device_id || item.device?.id === Number(device_id))
      .sort((a, b) => (ordering === 'id' ? a.id - b.id : String(a.name).localeCompare(String(b.name))));
    const results = all.slice(0, Math.min(Number(limit), maxPageSize));
    const next = results.length < all.length ? 'http://127.0.0.1:9/as/seen/behind/a/proxy' : null;
    return response.json({ count: all.length, next, previous: null, results });
  };
  const routes = (app: express.Express): void => {
    app.use(({ headers: { authorization } }, response, next) => {
      if (authorization === `Token ${V1_TOKEN}` || authorization === `Bearer ${V2_TOKEN}`) return next();
      const detail = authorization ? 'Invalid v1 token' : 'Authentication credentials were not provided.';
      response.status(403).json({ detail });
    });
    app.get(
      '/api/dcim/devices/',
      list(() => data.devices.map(serialise)),
    );
    app.get(
      '/api/virtualization/virtual-machines/',
      list(() => data.machines.map(serialise)),
    );
    app.get('/api/dcim/interfaces/', list(interfaces));
  };
  return { data, routes };
}
