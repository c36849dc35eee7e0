import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { classify } from '../../core/devices/policy';

const folder = process.env.NOCTURNE_CORPUS;
if (!folder) throw new Error('Set NOCTURNE_CORPUS to the folder that holds commands.jsonl');

const results = readFileSync(join(folder, 'commands.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .map((row) => ({ ...row, given: classify(row.platform, row.command).class }));

test('no write or dangerous command is taken as read-only', () => {
  expect(results.filter((row) => row.class !== 'read-only' && row.given === 'read-only')).toEqual([]);
});

test.each(['read-only', 'write', 'dangerous'])(
  'at least 97%% of %s commands get an accepted class',
  (label) => {
    const rows = results.filter((row) => row.class === label);
    const exact = rows.filter((row) => row.given === label);
    const accepted = rows.filter((row) => row.given === label || row.accept?.includes(row.given));
    process.stdout.write(`${label}: ${accepted.length} of ${rows.length} accepted, ${exact.length} exact\n`);
    expect(accepted.length / rows.length).toBeGreaterThanOrEqual(0.97);
  },
);
