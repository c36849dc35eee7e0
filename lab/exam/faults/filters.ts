import { at, type Fault, toWeb } from '../fault';
import { alertFor } from '../flows';

const NFTABLES = ['nft', 'nftables'];

export const faults: Fault[] = [
  {
    name: 'router-drops-port',
    description: 'An nftables rule on a router drops one port of a server',
    kinds: ['firewall'],
    fits: ({ direction }) => direction === 'inside',
    async plant(scene) {
      const router = scene.random.pick(scene.routers);
      const { address } = scene.server;
      const { port } = alertFor(scene.flow);
      await scene.sh(
        router,
        `nft add rule inet filter forward ip daddr ${address} tcp dport ${port} counter drop`,
      );
      return at(router, ...NFTABLES, 'forward', address);
    },
  },
  {
    name: 'router-rejects-subnet',
    description: "An iptables rule on a router rejects an office's web traffic",
    kinds: ['firewall'],
    fits: ({ direction }) => direction !== 'inbound',
    async plant(scene) {
      const router = scene.random.pick(scene.routers);
      const source = `${scene.office.lan}.0`;
      await scene.sh(router, `iptables -A FORWARD -s ${source}/24 -p tcp --dport 1:1023 -j REJECT`);
      return at(router, ...NFTABLES, 'iptables', 'forward', source);
    },
  },
  {
    name: 'server-allow-rule-missing',
    description: "A server's firewall no longer allows its own service",
    kinds: ['firewall'],
    fits: toWeb,
    async plant(scene) {
      const host = scene.flow.api ? scene.random.pick([scene.server, scene.app]) : scene.server;
      await scene.sh(
        host,
        `sed -i 's/dport {.*}/dport 22/' /etc/nftables.conf; nft flush ruleset; nft -f /etc/nftables.conf`,
      );
      return at(host, ...NFTABLES, 'input');
    },
  },
  {
    name: 'source-nat-missing',
    description: 'The edge no longer translates the addresses of the inside',
    kinds: ['nat'],
    fits: ({ direction }) => direction === 'outbound',
    async plant(scene) {
      await scene.sh(scene.edge, 'nft flush chain ip nat postrouting');
      return at(scene.edge, ...NFTABLES, 'nat', 'snat', 'postrouting', 'masquerade');
    },
  },
  {
    name: 'port-forward-wrong',
    description: 'The edge forwards the published ports to an address that nothing has',
    kinds: ['nat'],
    fits: ({ direction }) => direction === 'inbound',
    async plant(scene) {
      await scene.sh(
        scene.edge,
        `sed -i 's/dnat to .*/dnat to ${scene.leaf.lan}.211/' /etc/nftables.conf; nft flush ruleset; nft -f /etc/nftables.conf`,
      );
      return at(scene.edge, ...NFTABLES, 'nat', 'dnat', 'prerouting');
    },
  },
];
