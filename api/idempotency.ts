import type { Request } from 'express';
import { Refusal } from '../core/common/errors';

const HEADER = 'Idempotency-Key';
const VALID = /^[!-~]{1,255}$/;

/** As /openapi.json lists it. */
export const KEY_PARAMETER = {
  name: HEADER,
  in: 'header',
  description: 'A repeated request with the same key gets the first reply, and does nothing',
  schema: { type: 'string', pattern: VALID.source },
};

export function idempotencyKeyOf(request: Request): string | undefined {
  const key = request.get(HEADER);
  if (key !== undefined && !VALID.test(key))
    throw new Refusal('invalid', `${HEADER}: expected 1 to 255 visible ASCII characters, such as a UUID`);
  return key;
}
