import { once } from 'node:events';
import type { LabScript } from '../lab/model';
import { compare, completionOf, median, startSubject, startTask, timed, until } from './support';

const KILLS = 5;
const TARGET_MS = 1000;

/** Kills `nocturne serve` during model calls, starts it again, and times how long the last call takes to be made again. */
export async function run(): Promise<void> {
  let script: LabScript = () => ({});
  const { client, restart } = await startSubject((request) => script(request));

  for (const runs of [1, 16]) {
    const samples: number[] = [];
    while (samples.length < KILLS) {
      let calls = 0;
      script = ({ signal }) => (++calls > runs ? { text: 'Done.' } : once(signal, 'abort').then(() => ({})));
      const tasks = await Promise.all(Array.from({ length: runs }, () => startTask(client)));
      await until(() => calls === runs);
      await restart('SIGKILL');
      samples.push(await timed(() => until(() => calls >= 2 * runs, 5)));
      for (const task of tasks) await completionOf(client, task);
    }
    compare(`Ready after kill -9 until ${runs} of ${runs} go on, against the target`, {
      ours: median(samples),
      baseline: TARGET_MS,
      unit: 'ms',
      target: 1,
    });
    console.log(`All ${KILLS} samples, in ms: ${samples.map(Math.round).join(', ')}`);
  }
}
