import { z } from 'zod';
import { allSettings } from '../../core/store/settings';
import '../../features';

// test/real/setting-ranges.real.ts tries each setting at these limits.
test("every number has a lower and an upper limit, which fit in Postgres's integers", () => {
  const numbers = allSettings().filter((setting) => typeof setting.default === 'number');
  const unlimited = numbers.filter(({ schema }) => {
    const { minimum, maximum } = z.toJSONSchema(schema);
    return ![minimum, maximum].every((limit) => Math.abs(Number(limit)) < 2 ** 31);
  });
  expect(numbers.map(({ name }) => name)).toContain('Audit.Retention');
  expect(unlimited.map(({ name }) => name)).toEqual([]);
});
