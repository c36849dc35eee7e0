import { z } from 'zod';
import { readSetting } from '../../core/store/settings';
import { defineOperation } from '../../engine/gate/operation';
import { disabled } from '../../engine/gate/permissions';

const entry = z.object({ name: z.string(), description: z.string(), disabled: z.boolean() });

export const operations = [
  defineOperation({
    name: 'list-skills',
    description:
      'The skills and functions that models can be offered. The setting AI.Disabled turns them off',
    route: { method: 'GET', path: '/v1/skills' },
    right: 'use-assistant',
    input: z.object({}),
    output: z.object({
      skills: z.array(entry.extend({ functions: z.array(z.string()) })),
      functions: z.array(
        entry.extend({
          effect: z.string().describe('`varies` when it depends on the arguments'),
          required: z.boolean().describe('Runs cannot work without this function, so it cannot be disabled'),
        }),
      ),
    }),
    async handler({ db, registry }) {
      const names = await readSetting(db, disabled);
      return {
        skills: registry.skills.map(({ name, description, functions }) => ({
          name,
          description,
          disabled: names.includes(name),
          functions: functions.map((definition) => definition.name),
        })),
        functions: registry.functions.map((definition) => ({
          name: definition.name,
          description: definition.description,
          disabled: registry.isWithheld(definition, names),
          effect: typeof definition.effect === 'string' ? definition.effect : 'varies',
          required: definition.bookkeeping === true,
        })),
      };
    },
  }),
];
