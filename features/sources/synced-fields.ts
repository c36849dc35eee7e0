import { z } from 'zod';
import { shorten } from '../../core/common/text';
import { objectChanges } from '../../core/estate/object-input';
import type { Platform } from '../../core/platforms';
import { platformNamed, Remarks } from '../import';
import type { Notes } from './report';
import type { SourceNode } from './snapshot';

/** The fields that a source sets. A field is null if the source does not give it. */
export interface SyncedFields {
  name: string;
  address: string | null;
  platform: Platform | null;
  site: string | null;
  tags: string[];
  managed: boolean;
}

const { name, address } = objectChanges.required().shape;
const usable = z.object({ name, address: address.nullable() });

/** A site or a role is free text, which may come from the device itself. */
function asLabel(text: string | null | undefined): string | null {
  return shorten((text ?? '').replace(/[\s\p{Cc}]+/gu, ' ').trim(), 200).toWellFormed() || null;
}

/** Undefined, with a note, for a node that cannot be stored. */
export function wantedFields(node: SourceNode, notes: Notes): SyncedFields | undefined {
  const example = asLabel(node.name) ?? `id ${node.id}`;
  if (node.unread) return void notes.add('Skipped: the source failed to describe it', example);
  const { data, error } = usable.safeParse({ name: node.name.toWellFormed(), address: node.address || null });
  if (error) return void notes.add(`Skipped: it has no usable ${String(error.issues[0]?.path[0])}`, example);

  const platformNames = node.platformNames.flatMap((text) => asLabel(text) ?? []);
  const platform = platformNamed(platformNames, 0, new Remarks()) ?? null;
  if (!platform && platformNames[0] && data.address) {
    notes.add('The platform is not a known one, so none is set', shorten(platformNames[0], 40));
  }
  const role = asLabel(node.role);
  const tags = [...(role ? [`role:${role}`] : []), `status:${asLabel(node.status)}`];
  return { ...data, platform, site: asLabel(node.site), tags, managed: node.status === 'active' };
}
