import type { CauseKind } from '../../../engine/loop/causes';
import { topic } from '../finding';
import { servesDhcp } from './dhcp';
import { type Reading, WEIGHT } from './difference';
import { SERVERS } from './services';

const HARMLESS_FILE =
  /\/(?:motd|issue|issue\.net|timezone|localtime|mtab|adjtime|ld\.so\.cache|[\w.]*bashrc|profile|vimrc|nanorc|readme\S*)$|\/(?:logrotate|profile|update-motd|bash_completion|rsyslog|apt|vim|skel)(?:\.d|\.conf)?(?:\/|$)|(?:\.(?:bak|old|orig|md|txt|swp|dpkg-\w+)|[~-])$/i;
/** Other parts of a snapshot show what these files say. */
const READ_ELSEWHERE = /^\/etc\/(?:frr\/|hosts$|resolv\.conf$)/;
const FILE_KINDS: [RegExp, CauseKind][] = [
  [/\.(?:crt|pem|key|cer)$|\/(?:ssl|tls|pki|ca-certificates)\//, 'certificate'],
  [/dhcp|\/kea/, 'dhcp'],
  [/resolv|nsswitch|\/hosts$|dnsmasq|\/bind\/|named|unbound|\.zone$/, 'dns'],
  [/sysctl/, 'kernel-setting'],
  [/nftables|iptables/, 'firewall'],
  [/limits/, 'resources'],
];

/** What a change to a file under /etc could do. */
export const meaningOfFile: Reading = (
  { component: path, key, before, after },
  node,
  { symptom, changes },
) => {
  const isAccess = /mode|owner/.test(key) && before !== null && after !== null;
  let kind = FILE_KINDS.find(([pattern]) => pattern.test(path))?.[1] ?? 'service-config';
  // dnsmasq serves both DNS and DHCP. It is DHCP if the client's own network settings are wrong or have changed.
  const isClientAffected = symptom.flows.some(
    ({ from, forward }) =>
      forward[0]?.stop ||
      changes.some(
        (one) => one.nodeId === from.nodeId && ['0.0.0.0/0', '/etc/resolv.conf'].includes(one.component),
      ),
  );
  if (path.includes('dnsmasq') && servesDhcp(node) && (isClientAffected || symptom.kinds.has('dhcp')))
    kind = 'dhcp';
  const programs = [
    ...Object.values(SERVERS).flat(),
    ...(node.daemons ?? []).map(({ name }) => name),
    ...symptom.words,
  ];
  const isUsed =
    kind !== 'service-config' || programs.some((name) => name.length > 3 && path.startsWith(`/etc/${name}`));
  const weight =
    HARMLESS_FILE.test(path) || READ_ELSEWHERE.test(path)
      ? WEIGHT.harmless
      : isUsed
        ? WEIGHT.likely - 6
        : WEIGHT.possible - 8;
  const topics = [topic.services(node), ...(/dhcp|kea|dnsmasq/.test(path) ? [topic.dhcp] : [])];
  return { kind: isAccess ? 'permissions' : kind, component: path, topics, weight };
};
