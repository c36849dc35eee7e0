import { ERASES, REBOOTS } from '../../devices/policy/network/dialect';

/**
 * These menus hold only other menus and commands that take no item, so an abbreviation under them is never an
 * edit.
 */
export const TOP_MENUS = 'ip ipv6 system tool routing';

/** Every word before a reading command must be one of these, or an abbreviation of one. */
export const MENUS = `${TOP_MENUS} interface log user file queue ppp radius snmp certificate mpls port disk container
  caps-man partitions special-login task user-manager zerotier iot
  ethernet switch poe bridge vlan vrrp bonding list member wireless wifi wifiwave2 wireguard peers lte eoip gre ipip
  vxlan vteps veth vpls macsec dot1x pppoe-client pppoe-server l2tp-client l2tp-server ovpn-client ovpn-server
  sstp-client sstp-server pptp-client pptp-server registration-table access-list security-profiles host mdb msti rule
  address arp route vrf pool used service neighbor discovery-settings settings dns cache static all cloud dhcp-client
  dhcp-server dhcp-relay lease network option alert binding config firewall filter nat mangle raw address-list
  connection tracking layer7-protocol service-port ipsec active-peers installed-sa peer policy proposal profile
  statistics hotspot active ip-binding proxy socks upnp traffic-flow target nd prefix accounting smb tftp nexthop
  bgp session template advertisements instance ospf area lsa interface-template rip bfd table id stats igmp-proxy pimsm
  ldp forwarding-table resource cpu irq pci usb identity health history clock ntp client server servers license
  logging action note package update routerboard scheduler script job environment watchdog leds console device-mode
  netwatch graphing e-mail romon sniffer mac-server bandwidth-server traffic-monitor simple tree type group aaa
  secret community ssh-keys remote-cap radio configuration channel datapath security provisioning manager cap kid-control device  adlist forwarders ovpn
  interfaces hosts ingress-vlan-translation egress-vlan-tag port-isolation unicast-fdb connect-list area-range
  aggregate vpn vpnv4-route origin static-neighbor select-rule num-list community-list cookie walled-garden
  mode-config key remote-peers gauges  users sms inbox packet protocol matcher controller ups gps lcd`;

/** Commands that change an item. An abbreviation that fits one of these is never taken for a menu. */
export const EDITS = `add set unset remove enable disable edit move comment run reset reset-counters release renew flush
  import install load save send start stop sign scan setup clear cancel upgrade download apply make-static`;

export const READS = 'pr[int]|exp[ort]|get|find|ping|traceroute|monitor|monitor-traffic';
/** Reads that load the device. */
export const HEAVY = 'torch';
/** What may follow `pr`, which is otherwise short for a menu such as `proxy` or `profile`. */
export const PRINT_OPTIONS =
  '$, d[etail]|b[rief]|t[erse]|stat[s]|w[here]|w[ithout-paging]|cou[nt-only]|v[alue-list]';
/** Scripting commands that only compute or print. */
export const SCRIPTING = ':put|:len|:pick|:typeof|:tostr|:tonum|:delay|:ping';

/** These are matched by the command word alone, because an earlier line may have moved to its menu. */
export const DANGEROUS = {
  [REBOOTS]: 'reb[oot]|shu[tdown]|downg[rade]',
  [ERASES]: 'rese[t-configuration]|format|format-drive|repartition',
};

export const DANGEROUS_IN_MENU = {
  [REBOOTS]: '... up[date] ins[tall], ... ba[ckup] lo[ad], ... apply-changes',
  [ERASES]: 'fi[le] rem[ove] (all) $',
};
