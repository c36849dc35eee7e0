import type { Program, Programs } from '../../../../devices/policy/shell/program';
import { quote, write } from '../../../../devices/policy/verdict';

/** iproute2 takes any prefix of a word. `s` is left out: for a link it means `set`. */
const SHOW = 'sh|sho|show|l|li|lis|list|ls|lst';
const IP_OBJECTS = `a|ad|add|addr|addre|addres|address|r|ro|rou|rout|route|n|ne|nei|neig|neigh|neighbor|neighbour|ru|rul|rule`;
const IP_OTHERS =
  'l|li|lin|link|m|maddr|maddress|mroute|tunnel|tuntap|netns|vrf|nexthop|netconf|addrlabel|ntable|tcp_metrics|stats|macsec';

const BIRD: Program = { verbs: 'show', strict: true, flags: '-r -v', operands: /^[^\n]*$/ };

export const network: Programs = {
  'netstat ipcalc sipcalc lnstat': { inert: true },
  ip: {
    wholeWords: true,
    flags: `-4 -6 -0 -s -d -o -c -j -p -h -r -t -br -brief -stats -statistics -details -oneline -color -json -pretty
      -human -resolve -ts -V -N -all`,
    values: '-n -netns -f -family',
    writes: '-batch -force',
    strict: true,
    verbs: `$, ${IP_OBJECTS}|${IP_OTHERS} $, ${IP_OBJECTS}|${IP_OTHERS} ${SHOW}, ${IP_OBJECTS} s|g|get,
      l|link s $, netns identify|pids|list-id, link xstats, monitor $, monitor all|link|address|route|neigh $,
      xfrm policy $, xfrm policy list|count, xfrm state count`,
  },
  bridge: {
    wholeWords: true,
    flags: '-s -d -j -p -c -json -pretty -details -statistics -color -compressvlans',
    strict: true,
    verbs: `link|fdb|mdb|vlan|vni $, link|fdb|mdb|vlan|vni ${SHOW}|get|tunnelshow`,
  },
  tc: {
    wholeWords: true,
    flags: '-s -d -j -p -g -r -stats -statistics -details -json -pretty -iec',
    strict: true,
    verbs: `qdisc|class|filter|q $, qdisc|class|filter|chain|actions|q ${SHOW}`,
  },
  ss: { values: '-f -A', writes: '-K --kill -D --diag -F --filter', opensNoFiles: true },
  nstat: { writes: '-r --reset' },
  ifconfig: { flags: '-a -s -v', strict: true, maxOperands: 1 },
  iwconfig: { strict: true, maxOperands: 1 },
  iw: { verbs: 'dev|list|phy $, dev * link|info, dev * station|survey dump, reg get' },
  route: { flags: '-n -e -v -4 -6', values: '-A', strict: true, maxOperands: 0 },
  arp: { flags: '-a -n -e -v', values: '-i', strict: true, remote: true },
  brctl: { verbs: 'show|showmacs|showstp' },
  'mii-tool': { flags: '-v', strict: true },
  ethtool: [
    { strict: true, maxOperands: 1 },
    {
      needs: `-i -S -k -g -a -c -l -m -P -T -x -n -u --driver --statistics --show-features --show-offload --show-ring
        --show-pause --show-coalesce --show-channels --module-info --show-permaddr --show-fec --show-eee
        --show-priv-flags --show-time-stamping --phy-statistics`,
      flags: '--json',
      strict: true,
    },
  ],
  nmcli: {
    wholeWords: true,
    flags: '-t -p -a -terse -pretty -active',
    values: '-f -g -m -c -fields -get-values -mode',
    strict: true,
    verbs: `$, g|gen|general|n|networking|r|radio|c|con|conn|connection|d|dev|device $, g|gen|general status|permissions,
      g|gen|general hostname $, c|con|conn|connection s|sh|show, d|dev|device s|status|sh|show|lldp,
      d|dev|device wifi $, d|dev|device wifi list, n|networking connectivity, r|radio all|wifi $`,
  },
  rfkill: { verbs: '$, list' },
  vnstat: { flags: '-h -d -m -y -t -l -5 -s --json --oneline', values: '-i', strict: true },
  'iftop nethogs nload ifstat': { opensNoFiles: true },
  netplan: { verbs: 'get|status|info' },
  lldpctl: {},
  lldpcli: { verbs: 'show', values: '-f', strict: true },
  teamdctl: { verbs: '* state $, * state view|dump, * config dump' },
  devlink: { verbs: 'dev|port|health $, dev|port|health show|info', flags: '-j -p -s -v', strict: true },
  'ovs-vsctl': {
    verbs: 'show|list|list-*|get|find|br-exists|port-to-br',
    strict: true,
    check: ({ args }) =>
      args.some(({ text }) => text === '--')
        ? write('After `--`, `ovs-vsctl` runs further commands.')
        : undefined,
  },
  'ovs-ofctl': { verbs: 'show|dump-*', values: '-O', strict: true, operands: /^[^:]*$/ },
  'ovs-appctl': { verbs: '*/show|*/list|*/dump-flows|version', strict: true },
  'birdc birdc6 birdcl': BIRD,
  wg: {
    verbs:
      '$, show $, show * $, show * peers|endpoints|allowed-ips|latest-handshakes|transfer|public-key|listen-port',
  },
  'ipsec strongswan': { verbs: 'status|statusall|trafficstatus' },
  swanctl: { needs: '-l -L --list-sas --list-conns --stats', strict: true },
  tailscale: { verbs: 'status|ip|version|netcheck', flags: '--json -4 -6', strict: true },

  // Firewalls
  'iptables ip6tables iptables-legacy iptables-nft ebtables arptables': {
    needs: '-L -S -V --list --list-rules --version',
    flags: '-n -v -x -w --numeric --verbose --exact --line-numbers --line-number --line --wait',
    values: '-t --table',
    strict: true,
  },
  'iptables-save ip6tables-save iptables-legacy-save ip6tables-legacy-save': {
    flags: '-c --counters',
    values: '-t --table',
    strict: true,
  },
  nft: {
    flags: '-a -n -j -s -t -y -N --handle --numeric --json --stateless --terse',
    strict: true,
    verbs: 'list|list?ruleset|describe',
    operands: /^[\w .:-]+$/,
  },
  ipset: [
    { verbs: 'list|test', flags: '-n -t -name -terse', wholeWords: true, strict: true },
    { needs: '-L', flags: '-n -t', strict: true },
  ],
  ufw: { verbs: 'status|show|version, app list|info', strict: true },
  'firewall-cmd': {
    check({ name }, { options }) {
      const other = options.find(
        (option) =>
          !/^--((list|get|query|info)-|(state|zone|permanent|direct|check-config)$)/.test(option.name),
      );
      return other && write(`With ${quote(other.name)}, ${quote(name)} changes the firewall.`);
    },
  },
  conntrack: {
    needs: '-L -C -S -E --dump --count --stats',
    flags: '-n -g',
    values: '-p -s -d -f -o --proto --src --dst --sport --dport --state --orig-src --orig-dst',
    strict: true,
  },
  ipvsadm: { needs: '-L -l --list', flags: '-n -c --stats --rate --timeout', strict: true },

  // Captures
  tcpdump: {
    flags: '-n -v -q -e -A -X -x -t -l -S -p -D -N -K -U -# --list-interfaces --number --immediate-mode',
    values: '-i -c -s -r -Q -B --interface',
    writes: '-w -z',
    strict: true,
  },
  tshark: { flags: '-n -q -V -x -l -D', values: '-r -i -c -f -Y -T -e -E -z -a -t', strict: true },
};
