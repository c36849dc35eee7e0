/** The call may no longer be sent. The next `evaluateCall` decides what happens to it. */
export class ClaimDenied extends Error {
  override readonly name = 'ClaimDenied';
}

/**
 * This process stopped following a write that is still running on its node. The next attempt collects the
 * result.
 */
export class StillRunning extends Error {
  override readonly name = 'StillRunning';

  constructor(nodeName: string, cause: unknown) {
    super(`The write goes on by itself on ${nodeName}`, { cause });
  }
}
