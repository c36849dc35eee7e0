import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { runCampaign, takeOutLedger } from './campaign';
import { planRounds } from './faults';
import { formatReport } from './report';
import { withRig } from './rig';
import { mountDisk, runInMountNamespace } from './rig/disk';
import { WORKLOADS } from './workloads';

function wholeNumber(text: string) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(text);
}

interface Options {
  faults: number;
  seed: number;
  withoutLedger?: true;
  hasOwnMounts?: true;
}

async function main({ faults, seed, withoutLedger, hasOwnMounts }: Options) {
  if (!hasOwnMounts) process.exit(await runInMountNamespace());
  const interruption = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interruption.abort());
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-faults-'));
  console.error(`Seed ${seed}. The logs and databases are in ${folder}, and stay there if it fails.`);
  const startedAt = Date.now();
  const seconds = () => Math.round((Date.now() - startedAt) / 1000);

  const disk = await mountDisk(folder);
  const report = await withRig({ folder, disk, seed, interrupted: interruption.signal }, async (rig) => {
    if (withoutLedger) await takeOutLedger(rig);
    const { strikes, jobs, mishaps } = rig.journal;
    const told = new Set<string>();
    const onRound = () => {
      const troubles = [...mishaps, ...jobs.flatMap(({ problem }) => problem ?? [])];
      const progress = `${seconds()} s: ${strikes.length} faults, ${jobs.length} jobs, ${troubles.length} gone wrong`;
      console.error([progress, ...troubles.filter((one) => !told.has(one))].join('\n  '));
      for (const one of troubles) told.add(one);
    };
    const workloads = Object.keys(WORKLOADS).flatMap((kind) => [kind, kind]);
    return runCampaign(rig, { rounds: planRounds(rig.dice.for('plan'), faults), workloads, onRound });
  }).finally(disk.unmount);
  console.log(`Seed ${seed}, ${seconds()} s\n\n${formatReport(report)}`);
  if (report.passed) rmSync(folder, { recursive: true });
  // After a failure, faults may still be lying in wait.
  process.exit(report.passed ? 0 : 1);
}

new Command('npm run faults --')
  .option('--faults <count>', 'how many must hit work in flight', wholeNumber, 500)
  .option('--seed <number>', 'decides the work, the faults and their order', wholeNumber, randomInt(1, 1e6))
  .option('--without-ledger', 'take the ledger out, to see the campaign fail')
  .addOption(new Option('--has-own-mounts').hideHelp())
  .action(main)
  // The script that loads this one has the first argument.
  .parseAsync(process.argv.slice(3), { from: 'user' })
  .catch((error: Error) => {
    console.error(error.message);
    process.exit(1);
  });
