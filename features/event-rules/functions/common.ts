import type { Db } from '../../../core/store/db';
import type { Assessment, Context } from '../../../engine/gate/operation';

export const adminRead = { right: 'administer', effect: 'read' } as const;

/** An admin's change, which tells the approver in words what it is about. */
export function adminWrite<Input>(reason: (input: Input, db: Db) => string | Promise<string>): {
  right: 'administer';
  effect: { assess(context: Context, input: Input): Promise<Assessment> };
} {
  return {
    right: 'administer',
    effect: { assess: async ({ db }, input) => ({ effect: 'write', reason: await reason(input, db) }) },
  };
}
