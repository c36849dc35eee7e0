import { availableParallelism, loadavg } from 'node:os';
import { withCleanUp } from './support';

/** What runs unless others are named: each measures Nocturne beside a baseline. */
const SIDE_BY_SIDE = ['steps', 'throughput', 'long-runs', 'fleet', 'rollout', 'discovery', 'operators'];
const OTHERS = [
  'latency',
  'scale',
  'storm',
  'wake-ups',
  'recovery',
  'flapping',
  'revival',
  'logs',
  'metrics',
  'events',
  'scripts',
  'topology',
  'snapshots',
  'knowledge',
  'sources',
  'terminals',
  'wide',
];

async function main(names: string[]): Promise<void> {
  const known = [...SIDE_BY_SIDE, ...OTHERS];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no benchmark named ${unknown}. They are: ${known.join(', ')}`);

  for (const name of names.length > 0 ? names : SIDE_BY_SIDE) {
    console.log(`\n${name}: ${availableParallelism()} cores, load average ${loadavg()[0]?.toFixed(1)}`);
    const { run }: { run(): Promise<void> } = await import(`./${name}.js`);
    await withCleanUp(run);
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
