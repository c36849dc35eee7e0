import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { messageOf } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { guest } from './guest';
import { BOUNDS, type Pass, type ScriptJob } from './protocol';
import { type Setup, serve } from './thread';

/**
 * QuickJS cannot be interrupted inside a built-in, such as a huge sort. Its thread is ended this long after the limit.
 */
const GRACE_MS = 2000;
const IDLE_MS = 60_000;

const BOOTSTRAP = `
  const { parentPort, workerData } = require('node:worker_threads');
  (${serve})(parentPort, require(workerData.library), workerData.setup);`;

/**
 * Runs scripts one at a time on a separate thread, so that none can block the event loop. The thread ends when idle.
 */
export class Sandbox {
  private readonly inTurn = pLimit(1);
  private thread?: Worker;
  private idle?: NodeJS.Timeout;

  async run(job: ScriptJob): Promise<Pass> {
    const pass = await this.inTurn(() => this.runNow(job));
    if (pass.kind === 'returned' && pass.json.length > BOUNDS.resultLength)
      return tooLong('Its result is', BOUNDS.resultLength, pass);
    if (pass.kind === 'called' && pass.call.arguments.length > BOUNDS.argumentsLength)
      return tooLong('The arguments of a call are', BOUNDS.argumentsLength, pass);
    return pass;
  }

  private async runNow(job: ScriptJob): Promise<Pass> {
    clearTimeout(this.idle);
    this.thread ??= await startThread();
    const overdue = AbortSignal.timeout(job.timeMs + GRACE_MS);
    try {
      this.thread.ref();
      this.thread.postMessage(job);
      const [pass] = await once(this.thread, 'message', { signal: overdue });
      this.thread.unref();
      this.idle = setTimeout(() => this.endThread(), IDLE_MS).unref();
      return pass;
    } catch (error) {
      this.endThread();
      const reason = overdue.aborted
        ? `It computed for longer than the limit of ${job.timeMs} ms`
        : `It exhausted the sandbox's memory or stack (${messageOf(error)})`;
      return { kind: 'failed', error: reason, log: '' };
    }
  }

  private endThread(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }
}

async function startThread(): Promise<Worker> {
  const setup: Setup = { bounds: BOUNDS, guestSource: String(guest) };
  const thread = new Worker(BOOTSTRAP, {
    eval: true,
    env: {},
    workerData: { library: require.resolve('quickjs-emscripten'), setup },
    // QuickJS must reach its own stack limit before the WebAssembly runtime reaches this one.
    resourceLimits: { stackSizeMb: 64 },
  });
  await once(thread, 'message');
  // An error from a thread that was already abandoned must not end the process.
  return thread.on('error', () => {});
}

function tooLong(what: string, limit: number, { log }: Pass): Pass {
  return { kind: 'failed', error: `${what} longer than the limit of ${pluralize(limit, 'character')}`, log };
}

export function describeError({ error, line }: { error: string; line?: number }): string {
  return line === undefined ? error : `Line ${line}: ${error}`;
}
