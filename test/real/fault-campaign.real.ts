import { FAULTS } from '../faults/faults';
import { run } from './install';

test('a short campaign, with every kind of fault once, breaks no promise', async () => {
  const command = [
    'scripts/bootstrap.js',
    '../test/faults/main',
    '--faults',
    String(FAULTS.length),
    '--seed',
    '1',
  ];
  const { stdout } = await run(process.execPath, command).catch((failure) => failure);
  expect(stdout).toMatch(/Passed\.\n$/);
}, 900_000);
