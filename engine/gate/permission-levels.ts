import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';

/**
 * `ask` asks before every command, `auto` before every change, and `go-nuts` only if `maySkipApproval` fails.
 */
export const permission = z.enum(['ask', 'auto', 'go-nuts']);
export type Permission = z.output<typeof permission>;

export function withinRights(actor: Actor, wanted: Permission): Permission {
  return wanted === 'go-nuts' && !hasRight(actor, 'go-nuts') ? 'auto' : wanted;
}
