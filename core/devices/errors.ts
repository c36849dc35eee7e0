import { Refusal } from '../common/errors';

/** The login of an FRR node leads only to vtysh. Nothing of the command was sent. */
export class NoLinuxShell extends Refusal {
  constructor(nodeName: string) {
    super('invalid', `The login of ${nodeName} offers only vtysh, so Linux commands cannot be run there`);
  }
}

/** Nothing was sent, and trying again later may work. */
export class DeviceUnreachable extends Error {
  override readonly name = 'DeviceUnreachable';
}

export class ShuttingDown extends Error {
  override readonly name = 'ShuttingDown';

  constructor() {
    super('Nocturne is shutting down');
  }
}

/** The device rejected a secret. Each rejection brings the account closer to being locked. */
export class LoginRefused extends Refusal {
  constructor(reason: string) {
    super('unavailable', reason);
  }
}

/** The login worked, but enable failed. This does not count against the login on other nodes. */
export class EnableFailed extends Refusal {
  constructor(reason: string) {
    super('unavailable', reason);
  }
}

/** The command may have reached the device, and its end was not seen. */
export class CommandInterrupted extends Error {
  override readonly name = 'CommandInterrupted';

  constructor(
    /** `unanswered`: the connection failed before the device gave any sign of having the command. */
    readonly kind: 'timeout' | 'cancelled' | 'lost' | 'unanswered',
    message: string,
    /** What it had printed, not redacted. */
    readonly output: string,
  ) {
    super(message);
  }
}
