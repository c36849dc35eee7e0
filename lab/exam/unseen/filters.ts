import { at, type Fault, inside, singleHomed } from '../fault';

const FIREWALL = ['nft', 'nftables', 'firewall', 'inet filter'];

export const faults: Fault[] = [
  {
    name: 'control-plane-filter-blocks-bgp',
    description: 'A leaf now accepts only management traffic to itself, and the rules forget BGP',
    kinds: ['firewall'],
    fits: inside,
    async plant(scene) {
      await scene.sh(
        scene.leaf,
        `nft add rule inet filter input iifname lo accept
        nft add rule inet filter input ip protocol icmp accept
        nft add rule inet filter input tcp dport 22 accept
        nft add rule inet filter input udp dport '{ 123, 161 }' accept
        nft add chain inet filter input '{ policy drop; }'`,
      );
      return at(scene.leaf, ...FIREWALL, 'input', '179');
    },
  },
  {
    name: 'client-banned',
    description: 'A server has put a client on its list of banned addresses, as fail2ban does',
    kinds: ['firewall'],
    fits: inside,
    async plant(scene) {
      const { address } = scene.client;
      await scene.sh(
        scene.server,
        `nft add table inet f2b-table
        nft add set inet f2b-table banned '{ type ipv4_addr; elements = { 198.51.100.23, ${address} }; }'
        nft add chain inet f2b-table f2b-chain '{ type filter hook input priority -1; }'
        nft add rule inet f2b-table f2b-chain tcp dport '{ 80, 443 }' ip saddr @banned reject`,
      );
      return at(scene.server, ...FIREWALL, 'f2b', 'fail2ban', 'banned', 'input', address);
    },
  },
  {
    name: 'stateful-filter-on-asymmetric-path',
    description: 'A spine drops invalid packets, which include replies to requests that took another spine',
    kinds: ['firewall'],
    fits: (flow) => inside(flow) && !singleHomed(flow),
    async plant(scene) {
      const spine = scene.random.pick(scene.spines);
      await scene.sh(spine, 'nft insert rule inet filter forward ct state invalid counter drop');
      return at(spine, ...FIREWALL, 'forward', 'ct state', 'invalid', 'conntrack');
    },
  },
  {
    name: 'port-forward-too-wide',
    description: "The edge's port forward has lost its interface, so it also catches requests to the outside",
    kinds: ['nat'],
    fits: ({ direction }) => direction === 'outbound',
    async plant(scene) {
      await scene.sh(
        scene.edge,
        `sed -i '/dnat to/s/iifname "[^"]*" //' /etc/nftables.conf; nft flush ruleset; nft -f /etc/nftables.conf`,
      );
      return at(scene.edge, 'nft', 'nftables', 'nat', 'dnat', 'prerouting', 'port forward');
    },
  },
];
