import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { pageOf } from '../../core/store/page';
import { allSettings, readSetting, type Setting, writeSetting } from '../../core/store/settings';
import { defineOperation } from '../../engine/gate/operation';

async function undecidedSettings(db: Db): Promise<Setting[]> {
  const names = await db.column<string>`select name from settings where undecided`;
  return allSettings().filter(({ name }) => names.includes(name));
}

export const operations = [
  defineOperation({
    name: 'list-setting-questions',
    description: 'The settings that an upgrade left for an admin to decide. Other users get an empty list',
    route: { method: 'GET', path: '/v1/settings/questions' },
    right: 'signed-in',
    input: z.object({}),
    output: pageOf(z.object({ name: z.string(), question: z.string() })),
    async handler({ db, actor }) {
      const settings = actor.rights.includes('administer') ? await undecidedSettings(db) : [];
      const items = settings.map(({ name, question, description }) => ({
        name,
        question: question ?? description,
      }));
      return { items, next: null };
    },
  }),
  defineOperation({
    name: 'answer-setting-question',
    description: "Answers a setting's question. Changing or resetting the setting answers it too",
    route: { method: 'POST', path: '/v1/settings/:name/answer' },
    right: 'administer',
    input: z.object({
      name: z.string(),
      yes: z.boolean().describe('True chooses the default, and false keeps the present value'),
    }),
    output: z.void(),
    async handler({ db }, input) {
      await db.serialize('setting-questions');
      const found = (await undecidedSettings(db)).find(
        ({ name }) => name.toLowerCase() === input.name.toLowerCase(),
      );
      const setting = requireFound(found, `An open question about ${input.name}`);
      await writeSetting(db, setting, input.yes ? null : await readSetting(db, setting));
    },
  }),
];
