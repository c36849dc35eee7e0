import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { recordedProcess, recordProcess, serverEnvironment, terminate, waitUntil } from './processes';

export interface SupervisedServer {
  name: string;
  /** Holds the server's log and the record of its process. */
  folder: string;
  command: [program: string, ...args: string[]];
  stopSignal: NodeJS.Signals;
  /** The fastest safe signal to stop a server that an earlier run left behind, if it is not `stopSignal`. */
  leftoverSignal?: NodeJS.Signals;
  /** Runs before each launch, and returns additions to the server's environment. */
  prepare?(): NodeJS.ProcessEnv;
  /** Rejects until the server can do work. */
  probe(): Promise<unknown>;
}

/** Long enough for crash recovery on a slow disk. */
const READY_WITHIN_MS = 300_000;
const RESTART_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 30_000;
/** After a server has run for this long, the pause between restarts goes back to the shortest. */
const STEADY_AFTER_MS = 10_000;

/** A shell that execs the server once it reads a line. If its input closes first, the server never runs. */
const WAIT_FOR_RECORD = 'read -r recorded && exec "$@" </dev/null';

const recordIn = (folder: string): string => join(folder, 'server.pid');
const logIn = (folder: string): string => join(folder, 'server.log');

/**
 * Stops any server that a killed Nocturne left behind, starts a new server, and restarts it until it is
 * stopped.
 */
export async function supervise(server: SupervisedServer): Promise<() => Promise<void>> {
  const { folder } = server;
  await stopRecorded(server, server.leftoverSignal);
  if (existsSync(logIn(folder))) renameSync(logIn(folder), join(folder, 'previous.log'));

  const stopping = new AbortController();
  const { exited } = await launchUntilReady(server);
  const watching = keepRunning(server, exited, stopping.signal);
  let stopped: Promise<void> | undefined;
  return () => {
    stopping.abort();
    stopped ??= stopRecorded(server).then(() => watching);
    return stopped;
  };
}

async function stopRecorded({ folder, stopSignal }: SupervisedServer, signal = stopSignal): Promise<void> {
  const running = recordedProcess(recordIn(folder));
  if (running) await terminate(running, signal);
  rmSync(recordIn(folder), { force: true });
}

/**
 * Resolves when the server has exited. The server starts only after its pid is recorded. Otherwise a full
 * disk or a crash could leave an untracked server, and the next start would run a second server on the same
 * files.
 */
async function launch({ folder, command, stopSignal, prepare }: SupervisedServer): Promise<void> {
  const env = { ...serverEnvironment(), ...prepare?.() };
  const log = openSync(logIn(folder), 'a', 0o600);
  // Detached, so that Ctrl-C in the terminal does not stop the server while a worker is still shutting down.
  const child = spawn('/bin/sh', ['-c', WAIT_FOR_RECORD, 'sh', ...command], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  // Covers an exit that skips the orderly stop, such as an uncaught error.
  const stopChild = (): boolean => child.kill(stopSignal);
  process.once('exit', stopChild);
  const exited = once(child, 'exit').finally(() => process.off('exit', stopChild));
  // If the child is stopped before it reads the line, its exit reports that.
  child.stdin?.on('error', () => {});
  try {
    if (child.pid) recordProcess(recordIn(folder), child.pid);
    child.stdin?.write('\n');
  } finally {
    child.stdin?.end();
    await exited;
  }
}

interface Launched {
  exited: Promise<unknown>;
  outcome: 'ready' | 'ended' | 'too-slow';
  spawnFailure: unknown;
}

async function launchAndProbe(server: SupervisedServer): Promise<Launched> {
  let ended = false;
  let spawnFailure: unknown;
  const exited = launch(server)
    .catch((error: unknown) => {
      spawnFailure = error;
    })
    .finally(() => {
      ended = true;
    });
  const answers = (): Promise<boolean> =>
    server.probe().then(
      () => true,
      () => false,
    );
  const settled = await waitUntil(() => ended || answers(), READY_WITHIN_MS);
  if (ended) return { exited, outcome: 'ended', spawnFailure };
  return { exited, outcome: settled ? 'ready' : 'too-slow', spawnFailure };
}

async function launchUntilReady(
  server: SupervisedServer,
  triesLeft = 3,
): Promise<{ exited: Promise<unknown> }> {
  const { exited, outcome, spawnFailure } = await launchAndProbe(server);
  if (outcome === 'ready') return { exited };

  await stopRecorded(server);
  if (outcome === 'ended' && triesLeft > 1) {
    // The child processes of a killed server need a moment to exit and release its files.
    await sleep(RESTART_PAUSE_MS);
    return launchUntilReady(server, triesLeft - 1);
  }
  const log = logIn(server.folder);
  if (spawnFailure) throw new Error(`${server.name} did not start: ${spawnFailure}`);
  const tail = readFileSync(log, 'utf8').trimEnd().split('\n').slice(-8).join('\n');
  throw new Error(`${server.name} did not start. The end of ${log}:\n${tail}`);
}

async function keepRunning(
  server: SupervisedServer,
  exited: Promise<unknown>,
  stopping: AbortSignal,
): Promise<void> {
  await exited;
  let problem = 'stopped unexpectedly';
  let pauseMs = RESTART_PAUSE_MS;
  while (!stopping.aborted) {
    console.error(
      `${server.name} ${problem}. It is started again in ${pauseMs / 1000} s. See ${logIn(server.folder)}`,
    );
    if (!(await sleep(pauseMs, true, { signal: stopping }).catch(() => false))) return;
    // The probe also finishes setting up a server that came back with no data.
    const restarted = await launchAndProbe(server);
    const readyAt = Date.now();
    await restarted.exited;
    const wasSteady = Date.now() - readyAt > STEADY_AFTER_MS;
    pauseMs = wasSteady ? RESTART_PAUSE_MS : Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    problem = restarted.spawnFailure
      ? `could not be started (${restarted.spawnFailure})`
      : 'stopped unexpectedly';
  }
}
