import { z } from 'zod';

/** The kinds of cause that a suspect or a run's finding can name. They are stored, so never rename one. */
export const CAUSE_KINDS = {
  'link-down': 'An interface or link is down or shut down',
  'link-quality': 'A link is up, but loses, delays or rate-limits packets',
  mtu: 'An MTU or MSS is too small, or differs between two ends',
  addressing: 'An address, mask, ARP entry or VLAN is wrong, missing or duplicated',
  'routing-session': 'A BGP or OSPF neighbour is shut down or missing, or the two ends do not agree',
  'routing-policy': 'A routing protocol does not announce, accept or prefer the right routes',
  'static-route': 'A static route, gateway or policy routing rule is wrong or missing',
  firewall: 'A firewall rule or ACL blocks the traffic',
  nat: 'Address or port translation is wrong or missing',
  'kernel-setting': 'A kernel setting is wrong, such as IP forwarding',
  dns: 'A resolver setting, DNS record or hosts entry is wrong',
  dhcp: 'DHCP gives no lease, or wrong options',
  'service-down': 'A process is stopped or hung, or cannot get its port',
  'service-config': "A service's configuration or content is wrong",
  resources: 'Disk space, inodes, memory, CPU or another limit has run out',
  permissions: 'An owner, mode, credential or read-only mount denies access',
  certificate: 'A certificate or key is expired, wrong or not trusted',
  other: 'None of these',
} as const;

export type CauseKind = keyof typeof CAUSE_KINDS;

export const causeKind = z.enum(Object.keys(CAUSE_KINDS) as [CauseKind, ...CauseKind[]]);

/** One root cause. */
export const cause = z.object({
  node: z.string().min(1).max(255).describe('The name of the node to fix'),
  component: z
    .string()
    .min(1)
    .max(255)
    .describe('The interface, neighbour, prefix, rule, service or file that is at fault'),
  kind: causeKind,
});
export type Cause = z.output<typeof cause>;
