import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { Db } from '../../core/store/db';
import { allSettings, type Setting } from '../../core/store/settings';
import { compileSql, json, Sql } from '../../core/store/sql';
import { startExercises } from '../settings/exercises';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

let stage: Awaited<ReturnType<typeof startExercises>>;
let read = new Set<unknown>();
let faults: string[] = [];

beforeAll(async () => {
  stage = await startExercises();
  // A function's error becomes a result for the model, so errors are also caught where they arise.
  const { send } = Db.prototype as any;
  jest.spyOn(Db.prototype as any, 'send').mockImplementation(function (this: Db, query: any) {
    const { text, values } = compileSql(new Sql(query[0], query.slice(1)));
    if (text.includes('from settings')) for (const value of values) read.add(value);
    return send.call(this, query).catch((error: Error) => {
      faults.push(error.message);
      throw error;
    });
  });
  const { setTimeout: setTimer } = global;
  jest.spyOn(global, 'setTimeout').mockImplementation((work, ms = 0, ...rest) => {
    if (!(ms <= LONGEST_TIMER_MS)) faults.push(`A timer of ${ms} ms fires at once`);
    return setTimer(work, ms, ...rest);
  });
}, 60_000);
afterAll(() => stage.close());

const rangeOf = ({ schema }: Setting) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const isNumber = (setting: Setting) => typeof setting.default === 'number';

/** Text and lists that must have a certain form, such as a URL, have only their empty end. */
function endsOf(setting: Setting): unknown[] {
  const { type, minimum, maximum, minLength = 0, maxLength = 0, maxItems = 0 } = rangeOf(setting);
  if (isNumber(setting)) return [minimum, maximum];
  const ends = {
    boolean: [false, true],
    string: ['x'.repeat(minLength), 'x'.repeat(maxLength)],
    array: [[], Array.from({ length: maxItems }, (_, index) => `x${index}`)],
  }[String(type)];
  return (ends ?? []).filter((value) => setting.schema.safeParse(value).success);
}

/** Returns the names of the settings that it read, and what went wrong. */
async function observe(exercise: () => Promise<unknown>) {
  [read, faults] = [new Set(), []];
  await exercise().catch((error: Error) => faults.push(String(error)));
  return { read, faults };
}

test('every setting works at both ends of its range, in the code that obeys it', async () => {
  const { api, exercises } = stage;
  const readBy = new Map<string, Set<unknown>>();
  for (const [name, exercise] of Object.entries(exercises)) {
    const seen = await observe(exercise);
    expect([name, seen.faults]).toEqual([name, []]);
    readBy.set(name, seen.read);
  }

  const problems: string[] = [];
  for (const setting of allSettings()) {
    const path = `/v1/settings/${setting.name}`;
    const obeying = Object.keys(exercises).filter((name) => readBy.get(name)!.has(setting.name));
    if (obeying.length === 0 && isNumber(setting))
      problems.push(`${setting.name}: add an exercise that obeys it`);
    for (const value of endsOf(setting).filter((end) => !isDeepStrictEqual(end, setting.default))) {
      const at = `${setting.name} = ${JSON.stringify(value).slice(0, 20)}`;
      const { status } = await api.admin.put(path, { value });
      if (status !== 200) problems.push(`${at}: storing it answered ${status}`);
      for (const name of obeying) {
        problems.push(
          ...(await observe(exercises[name])).faults.map((fault) => `${at}, in ${name}: ${fault}`),
        );
      }
    }
    await api.admin.delete(path);
  }
  expect(problems).toEqual([]);
}, 600_000);

test('values that 0.1.0 stored beyond the present limits are lowered to them', async () => {
  const { api, exercises } = stage;
  const migration = readFileSync(
    join(__dirname, '../../core/store/migrations/260-setting-ranges.sql'),
    'utf8',
  );
  const lowered = allSettings().filter(({ name }) => migration.includes(`'${name}'`));
  for (const { name } of lowered) {
    await api.db.run`insert into settings (name, value) values (${name}, ${json(Number.MAX_SAFE_INTEGER)})`;
  }
  expect((await observe(exercises.upkeep)).faults).not.toEqual([]);

  for (const statement of migration.split(';\n\n')) await api.db.run`${new Sql([statement], [])}`;
  for (const setting of lowered) {
    expect((await api.admin.get(`/v1/settings/${setting.name}`)).body.value).toBe(rangeOf(setting).maximum);
  }
  expect((await observe(exercises.upkeep)).faults).toEqual([]);
});
