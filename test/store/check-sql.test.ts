import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { Sql } from '../../core/store/sql';
import { ARRIVES_AS } from '../../scripts/sql/driver-types';
import { openDatabase } from '../support/database';

const EXAMPLES = 'test/store/queries/examples.ts';

let database;
beforeAll(async () => {
  database = await openDatabase();
});
afterAll(() => database.close());

test('the check of queries reports each kind of mistake, and nothing else', async () => {
  const expected = readFileSync(EXAMPLES, 'utf8')
    .split('\n')
    .flatMap((line, index) => {
      const message = /^ *\/\/ Fails: (.*)/.exec(line)?.[1];
      return message ? [[`${EXAMPLES}:${index + 2}`, expect.stringContaining(message)]] : [];
    });
  const options = ['--project', 'test/store/queries/tsconfig.json', '--database', database.url];
  const { code, stdout, stderr } = await promisify(execFile)(process.execPath, [
    'scripts/bootstrap.js',
    'check-sql',
    ...options,
  ]).catch((failure) => failure);

  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  const reported = [...stdout.matchAll(/^(\S+:\d+): (.*)$/gm)].map(([, place, message]) => [place, message]);
  expect(reported).toEqual(expected);
});

test('the check knows what the driver makes of each type', async () => {
  const samples = {
    Date: '2030-01-01',
    boolean: 'true',
    JSON: '{}',
    inet: '192.0.2.1',
    cidr: '192.0.2.0/24',
    macaddr: '00:00:5e:00:53:01',
    uuid: '0'.repeat(32),
  };
  const kindOf = (value) => {
    if (Array.isArray(value)) return `${kindOf(value[0])}[]`;
    return typeof value === 'object' ? value.constructor.name.replace('Object', 'JSON') : typeof value;
  };
  for (const [kind, types] of Object.entries(ARRIVES_AS)) {
    for (const type of types) {
      const sample = samples[type.replace('[]', '')] ?? samples[kind.replace('[]', '')] ?? '1';
      const literal = type.endsWith('[]') ? `array['${sample}']` : `'${sample}'`;
      const [value] = await database.db.column`${new Sql([`select ${literal}::${type}`], [])}`;
      expect([type, kindOf(value)]).toEqual([type, kind]);
    }
  }
});
