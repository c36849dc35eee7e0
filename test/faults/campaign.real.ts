import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withResolvers } from '../../core/common/waiting';
import { loadConfig } from '../../engine/providers/config';
import { openServices } from '../../workers/services';
import { createDatabase } from '../support/database';
import { runCampaign, takeOutLedger } from './campaign';
import { Dice } from './dice';
import { FAULTS, planRounds } from './faults';
import { CUT_AFTER_WRITE, LONG_WRITE } from './faults/connections';
import { FULL_DISK } from './faults/processes';
import { formatReport } from './report';
import { type Rig, withRig } from './rig';
import { SECRETS } from './rig/secrets';
import { judge } from './verdicts';
import { gatherEvidence } from './verdicts/evidence';
import { WORKLOADS } from './workloads';

const SEED = 1;
/** The other two are tried by the campaign's command, in test/real: one takes long, and one needs a mount namespace. */
const QUICK_FAULTS = FAULTS.filter((fault) => fault !== LONG_WRITE && fault !== FULL_DISK);

/** Falsifies the evidence of a campaign that passed, in one way for each verdict. */
async function expectVerdictsToNotice(rig: Rig) {
  const evidence = await gatherEvidence(rig);
  const { executions, ledger, approvals, runs, stored } = evidence;
  const targets = ['another', executions[0].device].map((name, index) => ({ name, wave: index + 1 }));
  const falsified = {
    'accepted work lost': { stored: stored.slice(1) },
    'work doubled': { stored: [...stored, 'task 0'] },
    'write run unapproved': { executions: [{ ...executions[0], device: 'another' }] },
    'write run past a failure': { approvals: [{ ...approvals[0], command: executions[0].mark, targets }] },
    'write misreported': { ledger: ledger.map((entry) => ({ ...entry, state: 'done', ran: false })) },
    'approval lost': { approvals: [{ ...approvals[0], state: 'pending' }, ...approvals.slice(1)] },
    'run stuck': { runs: [{ ...runs[0], endedAt: null }] },
    'secret leaked': { messages: [{ title: 'Approval needed', body: SECRETS.inHostOutput }] },
  };
  for (const [breach, lie] of Object.entries(falsified))
    expect([breach, judge({ ...evidence, ...lie })[breach]]).not.toEqual([breach, []]);
}

// Both tests mostly wait, so they do it side by side.
test.concurrent('each quick kind of fault breaks no promise, until the ledger is taken out', async () => {
  jest.spyOn(console, 'error').mockImplementation(() => {});
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-faults-'));

  await withRig({ folder, seed: SEED }, async (rig) => {
    const rounds = [rig.dice.for('plan').shuffle(QUICK_FAULTS)];
    const report = await runCampaign(rig, { rounds, workloads: Object.keys(WORKLOADS) });
    if (!report.passed) throw new Error(`${formatReport(report)}\nThe logs are in ${folder}`);
    expect(report.faults.map(({ Counted }) => Counted)).toEqual(
      FAULTS.map((fault) => Number(QUICK_FAULTS.includes(fault))),
    );
    expect(report.writes["Lines in the devices' logs"]).toBeGreaterThan(0);
    await expectVerdictsToNotice(rig);

    await takeOutLedger(rig);
    const { breaches } = await runCampaign(rig, { rounds: [[CUT_AFTER_WRITE]], workloads: ['task'] });
    expect(breaches['write run twice']).toEqual([expect.stringContaining('mark-')]);
  });
  rmSync(folder, { recursive: true });
}, 600_000);

test.concurrent('a process that freezes inside a transaction loses its locks', async () => {
  const database = await createDatabase();
  const { db, close } = await openServices(database.url, randomBytes(32), await loadConfig(undefined, {}));
  const [locked, thawed] = [withResolvers<void>(), withResolvers<void>()];
  const frozen = db.transaction(async (tx) => {
    await tx.serialize('admission');
    locked.resolve();
    await thawed.promise;
  });

  await locked.promise;
  await db.transaction((tx) => tx.serialize('admission'));
  thawed.resolve();
  await expect(frozen).rejects.toThrow();
  await close().then(database.drop);
}, 120_000);

test('the seed decides the plan', () => {
  const plan = (seed: string) =>
    planRounds(new Dice(seed), 500).flatMap((round) => round.map(({ name }) => name));
  expect(plan('7')).toHaveLength(500);
  expect(plan('7')).toEqual(plan('7'));
  expect(plan('7')).not.toEqual(plan('8'));
});
