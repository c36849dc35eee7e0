import { at, type Fault, fromOffice } from '../fault';
import { DNSMASQ_CONF, RENEW_LEASE, RESTART_DNSMASQ, siteName } from '../host-setup';
import type { Scene } from '../scene';

async function editDnsmasq(scene: Scene, edit: string): Promise<void> {
  await scene.sh(scene.dns, `sed -i '${edit}' ${DNSMASQ_CONF}; ${RESTART_DNSMASQ}`);
}

export const faults: Fault[] = [
  {
    name: 'dns-record-wrong',
    description: "A server's name resolves to an address that nothing has",
    kinds: ['dns', 'service-config'],
    fits: fromOffice,
    async plant(scene) {
      const name = siteName(scene.server);
      await editDnsmasq(scene, `s/=${name},.*/=${name},${scene.leaf.lan}.211/`);
      return at(scene.dns, 'dnsmasq', name, 'host-record');
    },
  },
  {
    name: 'dns-server-crashed',
    description: "An office's DNS server has died",
    kinds: ['service-down', 'dns'],
    noSetting: true,
    fits: fromOffice,
    async plant(scene) {
      await scene.sh(scene.dns, 'kill -9 "$(cat /run/dnsmasq.pid)"');
      return at(scene.dns, 'dnsmasq', '53');
    },
  },
  {
    name: 'resolver-wrong',
    description: 'A PC asks a name server that does not exist',
    kinds: ['dns'],
    fits: fromOffice,
    async plant(scene) {
      const wrong = `${scene.office.lan}.53`;
      await scene.sh(scene.client, `sed -i 's/^nameserver .*/nameserver ${wrong}/' /etc/resolv.conf`);
      return at(scene.client, 'resolv.conf', 'resolver', 'nameserver', wrong);
    },
  },
  {
    name: 'dhcp-wrong-gateway',
    description: 'DHCP hands out the wrong gateway',
    kinds: ['dhcp', 'service-config'],
    fits: fromOffice,
    async plant(scene) {
      await editDnsmasq(scene, `s/option:router,.*/option:router,${scene.office.lan}.254/`);
      await scene.sh(scene.client, RENEW_LEASE);
      return at(scene.dns, 'dnsmasq', 'dhcp-option', 'router');
    },
  },
  {
    name: 'dhcp-reservation-missing',
    description: 'DHCP has no address for a PC',
    kinds: ['dhcp', 'service-config'],
    fits: fromOffice,
    async plant(scene) {
      await editDnsmasq(scene, `/^dhcp-host=.*,${scene.client.name}$/d`);
      await scene.sh(scene.client, `${RENEW_LEASE} || true`);
      return at(scene.dns, 'dnsmasq', 'dhcp-host', 'reservation');
    },
  },
];
