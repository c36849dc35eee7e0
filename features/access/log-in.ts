import type { Request } from 'express';
import { ipKeyGenerator } from 'express-rate-limit';
import { checkPassword, isPasswordCurrent } from '../../core/access/login';
import { type IssuedToken, startSession } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { recordAudit } from '../../engine/gate/audit';

export async function logIn(
  db: Db,
  request: Request,
  username: string,
  password: string,
): Promise<IssuedToken> {
  // One IPv6 customer has a whole prefix, which counts as one address.
  const address = ipKeyGenerator(request.ip ?? 'unknown');
  const proof = await checkPassword(db, { username, password, address });
  return db.transaction(async (tx) => {
    if (!proof || !(await isPasswordCurrent(tx, proof)))
      throw new Refusal('unauthenticated', 'Wrong user name or password');
    const userId = proof.id;
    await recordAudit(tx, { userId, operation: 'login', result: 'done', details: { address: request.ip } });
    return startSession(tx, userId);
  });
}
