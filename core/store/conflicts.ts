import { DatabaseError } from 'pg';
import { Refusal } from '../common/errors';

const UNIQUE_VIOLATION = '23505';

/** A `catch` handler that turns a unique violation into a refusal. */
export function refuseDuplicate(reason: string): (error: unknown) => never {
  return (error) => {
    const isDuplicate = error instanceof DatabaseError && error.code === UNIQUE_VIOLATION;
    throw isDuplicate ? new Refusal('conflict', reason) : error;
  };
}
