import { Worker } from 'node:worker_threads';
import { JobFailed, SideThread } from '../../core/common/side-thread';
import { pluralize } from '../../core/common/text';
import { guest } from './guest';
import { BOUNDS, type Pass, type ScriptJob } from './protocol';
import { type Setup, serve } from './thread';

/**
 * QuickJS cannot be interrupted inside a built-in, such as a huge sort. Its thread is ended this long after the limit.
 */
const GRACE_MS = 2000;

const BOOTSTRAP = `
  const { parentPort, workerData } = require('node:worker_threads');
  (${serve})(parentPort, require(workerData.library), workerData.setup);`;

export class Sandbox {
  private readonly thread = new SideThread<ScriptJob, Pass>(startThread);

  async run(job: ScriptJob): Promise<Pass> {
    const pass = await this.thread.run(job, job.timeMs + GRACE_MS).catch((error) => failed(job, error));
    if (pass.kind === 'returned' && pass.json.length > BOUNDS.resultLength)
      return tooLong('Its result is', BOUNDS.resultLength, pass);
    if (pass.kind === 'called' && pass.call.arguments.length > BOUNDS.argumentsLength)
      return tooLong('The arguments of a call are', BOUNDS.argumentsLength, pass);
    return pass;
  }
}

function failed({ timeMs }: ScriptJob, cause: unknown): Pass {
  if (!(cause instanceof JobFailed)) throw cause;
  const error = cause.isOverdue
    ? `It computed for longer than the limit of ${timeMs} ms`
    : `It exhausted the sandbox's memory or stack (${cause.message})`;
  return { kind: 'failed', error, log: '' };
}

function startThread(): Worker {
  const setup: Setup = { bounds: BOUNDS, guestSource: String(guest) };
  return new Worker(BOOTSTRAP, {
    eval: true,
    env: {},
    workerData: { library: require.resolve('quickjs-emscripten'), setup },
    // QuickJS must reach its own stack limit before the WebAssembly runtime reaches this one.
    resourceLimits: { stackSizeMb: 64 },
  });
}

function tooLong(what: string, limit: number, { log }: Pass): Pass {
  return { kind: 'failed', error: `${what} longer than the limit of ${pluralize(limit, 'character')}`, log };
}

export function describeError({ error, line }: { error: string; line?: number }): string {
  return line === undefined ? error : `Line ${line}: ${error}`;
}
