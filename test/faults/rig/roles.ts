import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../support/eventually';
import { CLI, end } from '../../support/nocturne';
import type { Journal } from '../journal';
import { PATIENCE_MS } from '../moments';

type Role = 'api' | 'worker';

/** The `nocturne api` and `nocturne worker` processes. Each has its own log in `folder`. */
export class Roles {
  /** The newest process of each role. */
  readonly current = {} as Record<Role, ChildProcess>;
  readonly logFiles: string[] = [];
  private readonly running = new Set<ChildProcess>();

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly journal: Journal,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      for (const child of this.running) void this.end(child, 'SIGKILL');
    });
  }

  /** One that starts while Postgres or Temporal is away gives up, and is started again as systemd would. */
  async start(role: Role) {
    const giveUp = Date.now() + PATIENCE_MS;
    while (!(await this.tryToStart(role))) {
      if (Date.now() > giveUp) throw new Error(`The ${role} does not start. See ${this.logFiles.at(-1)}`);
      await sleep(1000);
    }
  }

  end(child: ChildProcess, signal: NodeJS.Signals) {
    this.running.delete(child);
    return end(child, signal);
  }

  private async tryToStart(role: Role) {
    this.signal.throwIfAborted();
    const logFile = join(this.folder, `${role}-${this.logFiles.length + 1}.log`);
    this.logFiles.push(logFile);
    const log = openSync(logFile, 'w');
    const child = spawn(process.execPath, [CLI, role], { env: this.env, stdio: ['ignore', log, log] });
    closeSync(log);
    this.running.add(child);

    const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
    await eventually(() => hasEnded() || readFileSync(logFile, 'utf8').includes('is ready'), PATIENCE_MS);
    if (hasEnded()) return false;

    this.current[role] = child;
    child.once('exit', (code, signal) => {
      if (!this.running.delete(child)) return;
      this.journal.mishaps.push(
        `The ${role} ended by itself, with ${signal ?? `status ${code}`}. See ${logFile}`,
      );
      if (this.current[role] === child) this.start(role).catch(() => {});
    });
    return true;
  }
}
