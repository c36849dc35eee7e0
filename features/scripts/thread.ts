import type { MessagePort } from 'node:worker_threads';
import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten';
import type { BOUNDS, Pass, ScriptJob, ScriptStop } from './protocol';

export interface Setup {
  bounds: typeof BOUNDS;
  guestSource: string;
}

declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

/**
 * The sandbox's thread. It reports when it is ready, then answers each `ScriptJob` with a `Pass`. It is started from
 * its own source text, so it must use nothing from outside itself.
 */
export async function serve(
  port: MessagePort,
  library: typeof import('quickjs-emscripten'),
  { bounds, guestSource }: Setup,
): Promise<void> {
  // QuickJS's own memory limit does not count sizes under WebAssembly, so the heap itself is capped.
  const wasmMemory = new WebAssembly.Memory({ initial: 256, maximum: bounds.memoryBytes / 65_536 });
  const quickJs = await library.newQuickJSWASMModule(
    library.newVariant(library.RELEASE_SYNC, { wasmMemory }),
  );

  // QuickJS takes its clock, its time zone and its random seed from this thread's Date.
  let clock = 0;
  Date.now = () => clock;
  Date.prototype.getTimezoneOffset = () => 0;

  /** What a pass has done so far. The first `stop` is final, whatever the script catches. */
  let state: { log: string; answered: number; stop?: ScriptStop };

  function log(line: string): void {
    if (state.log.length > bounds.logLength) return;
    state.log += `${line}\n`;
    if (state.log.length > bounds.logLength)
      state.log = `${state.log.slice(0, bounds.logLength)}\n[The rest of the log was dropped.]`;
  }

  function answer({ answers = [] }: ScriptJob, name: string, json: string): string {
    const known = answers[state.answered];
    if (!state.stop && known?.name === name && known.arguments === json) {
      state.answered++;
      clock = known.time;
      return JSON.stringify({ ok: known.ok, status: known.status, text: known.text });
    }
    state.stop ??= known ? diverged() : { kind: 'called', call: { name, arguments: json } };
    throw new Error('The script is suspended');
  }

  function diverged(): ScriptStop {
    const error = `The script did not repeat its call ${state.answered + 1} when it was replayed, so it cannot go on`;
    return { kind: 'failed', error };
  }

  function failure(vm: QuickJSContext, handle: QuickJSHandle): ScriptStop {
    const thrown = vm.dump(handle);
    // With no memory left for an error object, QuickJS throws null.
    if (thrown === null || thrown === '' || thrown?.message === 'out of memory')
      return { kind: 'failed', error: `Out of memory: the limit is ${bounds.memoryBytes / 2 ** 20} MB` };
    const [, line] = /script:(\d+)/.exec(thrown?.stack) ?? [];
    const error = thrown?.message
      ? `${thrown.name ?? 'Error'}: ${thrown.message}`
      : `It threw ${JSON.stringify(thrown)}`;
    return { kind: 'failed', error: error.slice(0, bounds.logLength), line: line ? Number(line) : undefined };
  }

  function execute(
    vm: QuickJSContext,
    job: ScriptJob,
    keep: (handle: QuickJSHandle) => QuickJSHandle,
  ): ScriptStop {
    // The body starts on the first line, so that line numbers are the author's.
    const script = vm.evalCode(`(async function () {${job.source}\n})`, 'script', {
      type: 'global',
      strict: true,
      compileOnly: job.compileOnly,
    });
    if (script.error) return failure(vm, keep(script.error));
    keep(script.value);
    if (job.compileOnly) return { kind: 'returned', json: 'null' };

    const host = keep(vm.newObject());
    vm.setProp(host, 'log', keep(vm.newFunction('log', (line) => log(vm.getString(line)))));
    if (job.answers) {
      const call = vm.newFunction('call', (name, json) =>
        vm.newString(answer(job, vm.getString(name), vm.getString(json))),
      );
      vm.setProp(host, 'call', keep(call));
    }
    const guest = keep(vm.unwrapResult(vm.evalCode(`(${guestSource})`, 'sandbox')));
    const started = vm.callFunction(guest, vm.undefined, host, keep(vm.newString(job.input)), script.value);
    if (started.error) return failure(vm, keep(started.error));
    keep(started.value);
    vm.runtime.executePendingJobs().dispose();

    const promise = vm.getPromiseState(started.value);
    if (promise.type === 'pending')
      return { kind: 'failed', error: 'It waits for a promise that nothing will resolve' };
    if (promise.type === 'rejected') return failure(vm, keep(promise.error));
    return { kind: 'returned', json: vm.getString(keep(promise.value)) };
  }

  function pass(job: ScriptJob): Pass {
    clock = job.time;
    state = { log: '', answered: 0 };
    const deadline = performance.now() + job.timeMs;
    const interruptHandler = (): boolean => {
      if (performance.now() > deadline)
        state.stop ??= { kind: 'failed', error: `It computed for longer than the limit of ${job.timeMs} ms` };
      return state.stop !== undefined;
    };
    const ended = library.Scope.withScope((scope) => {
      const runtime = scope.manage(
        quickJs.newRuntime({ interruptHandler, maxStackSizeBytes: bounds.stackBytes }),
      );
      return execute(scope.manage(runtime.newContext()), job, (handle) => scope.manage(handle));
    });
    const skippedCalls = ended.kind === 'returned' && state.answered < (job.answers?.length ?? 0);
    return { ...(state.stop ?? (skippedCalls ? diverged() : ended)), log: state.log.trimEnd() };
  }

  port.on('message', (job: ScriptJob) => port.postMessage(pass(job)));
  port.postMessage('ready');
}
