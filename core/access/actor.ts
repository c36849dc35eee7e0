import { Refusal } from '../common/errors';

/** System rights. `administer` includes all the others, and every right on every object. */
export const RIGHTS = [
  'use-assistant',
  'manage-operators',
  'approve',
  'go-nuts',
  'read-files',
  'write-files',
  'manage-files',
  'use-terminal',
  'send-alerts',
  'administer',
] as const;
export type Right = (typeof RIGHTS)[number];

/**
 * Rights on an object, inherited down the tree. `read` sees it and runs reading commands on it;
 * `control` changes the device and handles its alarms; `modify` edits its record. Each includes `read`.
 */
export const OBJECT_RIGHTS = ['read', 'control', 'modify'] as const;
export type ObjectRight = (typeof OBJECT_RIGHTS)[number];

/** The system rights that a token or a piece of work is limited to. Null means all of the user's rights. */
export type RightsLimit = Right[] | null;

/** A user as they are right now, with what their groups give them. */
export interface Actor {
  id: number;
  name: string;
  rights: Right[];
  /** For each right, the objects on which it was granted. */
  grants: Record<ObjectRight, number[]>;
  /** The rights of the user's API token, if it is limited. Work that they start keeps this limit. */
  narrowedTo?: RightsLimit;
  /** The API token that the user acts through. Revoking it puts the work that they started on hold. */
  tokenId?: number | null;
}

/** For Nocturne's own work, which must see the whole estate whatever any user may read. */
export const SYSTEM_ACTOR: Actor = {
  id: 0,
  name: 'Nocturne',
  rights: ['administer'],
  grants: { read: [], control: [], modify: [] },
};

export function hasRight(actor: Actor, right: Right): boolean {
  return actor.rights.includes(right) || actor.rights.includes('administer');
}

export function requireRight(actor: Actor, right: Right): void {
  if (hasRight(actor, right)) return;
  const how = actor.narrowedTo ? ` with a token narrowed to ${actor.narrowedTo.join(', ')}` : '';
  throw new Refusal('forbidden', `${actor.name} lacks the right "${right}"${how}`);
}
