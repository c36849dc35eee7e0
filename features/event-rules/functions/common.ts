import type { Db } from '../../../core/store/db';
import type { Assessment, Context } from '../../../engine/gate/operation';

export const adminRead = { right: 'administer', effect: 'read' } as const;

/** A write that only admins may make. `reason` describes it to the approver. */
export function adminWrite<Input>(reason: (input: Input, db: Db) => string | Promise<string>): {
  right: 'administer';
  effect: { assess(context: Context, input: Input): Promise<Assessment> };
} {
  return {
    right: 'administer',
    effect: { assess: async ({ db }, input) => ({ effect: 'write', reason: await reason(input, db) }) },
  };
}
