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
  /** The quickest safe way to clear a leftover, when that is not `stopSignal`. */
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
/** A server that has run for this long was not failing to start, so the pauses begin again from the shortest. */
const STEADY_AFTER_MS = 10_000;

/** Becomes the server when it reads a line. If its input closes first, it ends and the server never runs. */
const WAIT_FOR_RECORD = 'read -r recorded && exec "$@" </dev/null';

const recordIn = (folder: string): string => join(folder, 'server.pid');
const logIn = (folder: string): string => join(folder, 'server.log');

/** Starts the server in place of any that a killed Nocturne left, and keeps it running until it is stopped. */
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
 * Resolves when the server has exited. The server runs only once its process is recorded. Otherwise a full disk or a
 * crash could leave one that nothing knows of, and the next start would run a second on the same files.
 */
async function launch({ folder, command, stopSignal, prepare }: SupervisedServer): Promise<void> {
  const env = { ...serverEnvironment(), ...prepare?.() };
  const log = openSync(logIn(folder), 'a', 0o600);
  // In a session of its own, the terminal's Ctrl-C cannot stop it under a worker that is still draining.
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
  // If it is stopped before it reads the line, its exit says so.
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
    // The helpers of a killed server take a moment to notice and to let go of its files.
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
