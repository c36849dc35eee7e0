import { createNetworkDevice, type DeviceOptions } from '../../lab/network';
import { eventually } from '../support/eventually';
import type { Nocturne } from '../support/nocturne';

export const NTP = '192.0.2.77';
export const contains = (command: string, value: string) => ({ command, expect: 'contains', value });

export const ADD_NTP = {
  ios: {
    commands: [`ntp server ${NTP}`],
    rollback: [`no ntp server ${NTP}`],
    postChecks: [contains('show ntp associations', NTP)],
  },
  vrp: {
    commands: [`ntp unicast-server ${NTP}`],
    rollback: [`undo ntp unicast-server ${NTP}`],
    postChecks: [contains('display current-configuration', NTP)],
  },
  junos: {
    commands: [`set system ntp server ${NTP}`],
    rollback: [`delete system ntp server ${NTP}`],
    postChecks: [contains('show configuration', NTP)],
  },
};
export const NEVER_TRUE = { postChecks: [contains('show version', 'no such words')] };

const ENDED = ['completed', 'failed', 'needs-attention', 'cancelled'];

export function changeTools(nocturne: Nocturne) {
  let count = 0;

  async function addRouter(platform: 'ios' | 'junos' | 'eos' | 'vrp', options: Partial<DeviceOptions> = {}) {
    const hostname = `${platform}-${++count}`;
    const device = createNetworkDevice(platform, { hostname, ...options });
    const node = await nocturne.addDevice(hostname, device, { platform });
    const original = structuredClone(device.state.running);
    const times = (line: string) => device.received.filter((typed) => typed === line).length;
    return { ...node, state: device.state, received: device.received, original, times };
  }

  function follow(id: number, client = nocturne.admin) {
    const path = `/v1/changes/${id}`;
    const get = () => nocturne.ok(nocturne.admin.get(path));
    const until = (isSo: (change: any) => unknown) =>
      eventually(async () => {
        const change = await get();
        if (!isSo(change))
          throw new Error(
            `Not yet: ${JSON.stringify({ ...change, plan: undefined })}\n${nocturne.log().slice(-1500)}`,
          );
        return change;
      });
    const record = (node: { id: number }) => nocturne.ok(nocturne.admin.get(`${path}/nodes/${node.id}`));
    return {
      id,
      path,
      get,
      until,
      record,
      submit: () => nocturne.ok(client.post(`${path}/submit`)),
      ended: () => until(({ state }) => ENDED.includes(state)),
      sent: async (node: { id: number }) =>
        (await record(node)).sent.map(({ phase, state }) => `${phase} ${state}`),
      async approval() {
        const { approval } = await until((change) => change.approval?.state === 'pending');
        return nocturne.ok(nocturne.admin.get(`/v1/approvals/${approval.id}`));
      },
    };
  }

  async function draft(nodes: { id: number }[], plan: object, client = nocturne.admin) {
    const body = { title: 'Add a time server', settleSeconds: 0, nodes: nodes.map(({ id }) => id), ...plan };
    return follow((await nocturne.ok(client.post('/v1/changes', body))).id, client);
  }

  async function approved(nodes: { id: number }[], plan: object, client = nocturne.admin) {
    const change = await draft(nodes, plan, client);
    await change.submit();
    await nocturne.approve(await change.approval());
    return change;
  }

  return { addRouter, follow, draft, approved };
}
