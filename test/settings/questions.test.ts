import { z } from 'zod';
import { defineSetting, readSetting } from '../../core/store/settings';
import { useEstate } from '../incidents/support';

const { api, ok, items, set } = useEstate();
const setting = defineSetting({
  name: 'Test.New',
  description: 'Something new',
  question: 'Turn it on?',
  schema: z.boolean(),
  default: true,
});
const upgrade = () => api.db.runScript(`call ask_admins('Test.New', 'false')`);
const questions = () => items('/v1/settings/questions');

test('a new installation has the default, and nobody is asked', async () => {
  await api.db.transaction(async (tx) => {
    await tx.run`update migrations set applied_at = now()`;
    await tx.runScript(`call ask_admins('Test.New', 'false')`);
  });
  expect(await readSetting(api.db, setting)).toBe(true);
  expect(await questions()).toEqual([]);
});

test.each([true, false])('after an upgrade it is off until an admin answers %s, once', async (yes) => {
  await upgrade();
  expect(await readSetting(api.db, setting)).toBe(false);
  expect(await questions()).toEqual([{ name: 'Test.New', question: 'Turn it on?' }]);

  await ok(api.admin.post('/v1/settings/test.new/answer', { yes }));
  expect(await readSetting(api.db, setting)).toBe(yes);
  expect(await questions()).toEqual([]);
  expect((await api.admin.post('/v1/settings/Test.New/answer', { yes: !yes })).status).toBe(404);
});

test('changing the setting answers its question', async () => {
  await upgrade();
  await set('Test.New', false);
  expect(await questions()).toEqual([]);
});
