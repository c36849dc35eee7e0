import { writeFiles } from '../../real';
import { at, type Fault, fromOffice } from '../fault';
import { DNSMASQ_CONF, RENEW_LEASE, RESTART_DNSMASQ, siteName } from '../host-setup';
import { LAN } from '../topology';

export const faults: Fault[] = [
  {
    name: 'hosts-entry-stale',
    description: "A PC's hosts file has an old address for a server, and wins over DNS",
    kinds: ['dns'],
    fits: fromOffice,
    async plant(scene) {
      const name = siteName(scene.server);
      const old = `${scene.leaf.lan}.87`;
      await scene.sh(scene.client, `echo '${old} ${name}' >>/etc/hosts`);
      return at(scene.client, 'hosts', name, old);
    },
  },
  {
    name: 'second-dhcp-server',
    description: 'An office router also answers DHCP, and names itself as a DNS server that knows no names',
    kinds: ['dhcp', 'service-config'],
    fits: fromOffice,
    async plant(scene) {
      const { office, dns, client } = scene;
      const conf = [
        'user=dnsmasq',
        'pid-file=/run/dnsmasq.pid',
        'log-facility=/var/log/dnsmasq.log',
        `interface=${LAN}`,
        'no-resolv',
        'no-ping',
        'domain=lan',
        'dhcp-leasefile=/var/lib/dnsmasq.leases',
        `dhcp-range=${office.lan}.200,${office.lan}.240,12h`,
      ];
      await scene.sh(office, `${writeFiles({ [DNSMASQ_CONF]: conf.join('\n') })}\n${RESTART_DNSMASQ}`);
      // The right server pauses, so that it always loses the race.
      await scene.sh(dns, 'kill -STOP "$(cat /run/dnsmasq.pid)"');
      await scene.sh(client, `${RENEW_LEASE} || { ${RENEW_LEASE}; }`);
      await scene.sh(dns, 'kill -CONT "$(cat /run/dnsmasq.pid)"');
      return at(office, 'dnsmasq', 'dhcp', '67');
    },
  },
  {
    name: 'dhcp-lease-expired',
    description: "No DHCP client has renewed a PC's lease, so its address has expired",
    kinds: ['dhcp', 'addressing', 'service-down'],
    noSetting: true,
    fits: fromOffice,
    async plant(scene) {
      const { address } = scene.client;
      await scene.sh(scene.client, `ip address change ${address}/24 dev eth0 valid_lft 1 preferred_lft 1`);
      return at(scene.client, 'eth0', address, 'udhcpc', 'dhcp', 'lease');
    },
  },
];
