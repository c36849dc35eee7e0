import { EthernetPort, Folder, type LucideIcon, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ObjectClass } from '../../../../core/estate/objects';
import type { Platform } from '../../../../core/platforms';
import type { Options } from '../../api/queries';
import type { ItemOf, ReplyOf, Severity } from '../../api/types';

export type { ObjectClass, Platform };
export type ObjectRow = ItemOf<'find-objects'>;
export type ObjectDetails = ReplyOf<'get-object'>;

export const ROOT_ID = 1;

/** An object's status depends on polls and on alarms. */
export const FOLLOW_STATUS = { live: ['objects', 'alarms'] } satisfies Options;

export const SEVERITIES: Severity[] = ['critical', 'major', 'minor', 'warning', 'normal'];

export const CLASS_ICONS: Record<ObjectClass, LucideIcon> = {
  container: Folder,
  node: Server,
  interface: EthernetPort,
};

export const PLATFORM_NAMES: Record<Platform, string> = {
  linux: 'Linux',
  ios: 'Cisco IOS',
  nxos: 'Cisco NX-OS',
  eos: 'Arista EOS',
  junos: 'Junos',
  vrp: 'Huawei VRP',
  routeros: 'RouterOS',
  exos: 'Extreme EXOS',
  frr: 'FRR',
};

export const PLATFORM_OPTIONS = Object.entries(PLATFORM_NAMES).map(([value, label]) => ({
  value: value as Platform,
  label,
}));

/** The object that an alarm, an event or a grant belongs to, if it has one. */
export function ObjectLink({
  objectId,
  object,
}: {
  objectId: number | null;
  object: string | null;
}): ReactNode {
  return objectId !== null && <Link to={`/objects/${objectId}`}>{object}</Link>;
}
