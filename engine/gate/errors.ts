/** The call may not go ahead after all. What becomes of it is decided when it is screened next. */
export class ClaimDenied extends Error {
  override readonly name = 'ClaimDenied';
}

/** This process stopped following a write that goes on by itself on its node. The next attempt collects it. */
export class StillRunning extends Error {
  override readonly name = 'StillRunning';

  constructor(nodeName: string, cause: unknown) {
    super(`The write goes on by itself on ${nodeName}`, { cause });
  }
}
