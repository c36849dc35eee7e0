import { messageOf, Refusal } from '../../common/errors';
import { logger } from '../../common/log';
import type { Db } from '../../store/db';
import { type Attempt, readStanding, recordRefusal } from '../refusals';
import type { Route } from '../routes';
import type { CommandResult, Privilege, SendOptions, Session } from '../session';
import type { Connection } from './connection';
import { Execution } from './exec';
import type { Secrets } from './secrets';
import { Askpass, mentionsSudo, withAskpass } from './sudo';

const log = logger('ssh');

const CHECK_MS = 30_000;
const MAX_COMMAND_BYTES = 32_000;

const NOTES = {
  refused: 'sudo refused the stored password.',
  withheld:
    'The password was not given to sudo, which refused it before. An admin must correct or resume it.',
};

/** A Linux host. Each command gets a channel of its own, so nothing carries over from one to the next. */
export class ExecSession implements Session {
  readonly platform = 'linux';
  private last: Execution | undefined;

  constructor(
    private readonly db: Db,
    private readonly route: Route,
    private readonly connection: Connection,
    private readonly secrets: Secrets,
  ) {}

  get reusable(): boolean {
    return !this.connection.lost.aborted && this.last?.clean !== false;
  }

  async run(command: string, options: SendOptions): Promise<CommandResult> {
    const password = this.secrets.enablePassword ?? this.secrets.password;
    if (password === undefined || !mentionsSudo(command)) return this.execute(command, options);

    const attempt: Attempt = { route: this.route, account: this.secrets.account, stage: 'sudo' };
    const askpass = new Askpass(async () => {
      const { suspended, resting } = await readStanding(this.db, attempt);
      return suspended || resting ? undefined : password;
    });
    const result = await this.execute(withAskpass(command), options, askpass);
    if (askpass.outcome === 'refused') {
      // The result of a write must not be lost over this record.
      await recordRefusal(this.db, attempt).catch((error) =>
        log.warn({ nodeId: this.route.nodeId, reason: messageOf(error) }, 'cannot record a sudo refusal'),
      );
    }
    return askpass.outcome ? { ...result, output: `${result.output}\n[${NOTES[askpass.outcome]}]` } : result;
  }

  vet(command: string): void {
    if (command.includes('\0')) throw new Refusal('invalid', 'A command cannot hold a NUL character');
    if (Buffer.byteLength(withAskpass(command)) > MAX_COMMAND_BYTES) {
      throw new Refusal('too-large', 'The command is longer than the 32 KB that an SSH packet carries');
    }
  }

  async checkPrivilege(signal: AbortSignal): Promise<Privilege> {
    const ask = (command: string): Promise<CommandResult> =>
      this.run(command, { signal, timeoutMs: CHECK_MS, maxBytes: 65_536, write: false });
    const identity = await ask('uname -s && id -u');
    const [system, userId] = identity.output.trim().split('\n').slice(-2);
    if (system !== 'Linux') {
      throw new Refusal(
        'invalid',
        `${this.route.name} does not answer as Linux does. Check the node's platform.`,
      );
    }
    if (userId === '0') return { privileged: true };
    // Listing runs nothing, so it raises no alarm for an account that may use only some commands.
    const { ok, output } = await ask('sudo -l');
    return ok ? { privileged: true } : { privileged: false, problem: output.trim() };
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private execute(command: string, options: SendOptions, askpass?: Askpass): Promise<CommandResult> {
    this.last = new Execution(this.connection, options, askpass);
    return this.last.run(command);
  }
}
