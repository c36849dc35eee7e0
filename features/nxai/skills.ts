import { z } from 'zod';
import { readSetting } from '../../core/store/settings';
import type { Context, Operation } from '../../engine/gate/operation';
import { disabled } from '../../engine/gate/permissions';
import { call, translation } from './translate';

const entry = z.object({ name: z.string(), description: z.string(), disabled: z.boolean() });
const skillEntry = entry.extend({ functions: z.array(z.string()) });
const functionEntry = entry.extend({ effect: z.string(), required: z.boolean() });

const item = z.object({
  type: z.enum(['S', 'F']).describe('Skill or function. Both are kept in one list, by name'),
  name: z.string(),
});

async function setDisabled(context: Context, name: string, isDisabled: boolean): Promise<void> {
  // The setting may have no row to lock.
  await context.db.run`select pg_advisory_xact_lock(hashtext(${disabled.name}))`;
  const others = (await readSetting(context.db, disabled)).filter((other) => other !== name);
  await call(context, 'change-setting', {
    name: disabled.name,
    value: isDisabled ? [...others, name] : others,
  });
}

export const skillOperations: Operation[] = [
  translation({
    name: 'list-skills',
    description: 'The skills and functions, and the disabled names that are neither',
    route: { method: 'GET', path: '/v1/ai/skills-and-functions' },
    right: 'use-assistant',
    input: z.object({}),
    output: z.object({
      skills: z.array(skillEntry.extend({ supportsDelegation: z.boolean(), defaultMode: z.string() })),
      functions: z.array(functionEntry.extend({ parameters: z.unknown() })),
      disabledExtras: z.array(item),
    }),
    async handler(context) {
      const { skills, functions } = await call<{
        skills: z.output<typeof skillEntry>[];
        functions: z.output<typeof functionEntry>[];
      }>(context, 'list-skills', {});
      const known = new Set([...skills, ...functions].map(({ name }) => name));
      const extras = (await readSetting(context.db, disabled)).filter((name) => !known.has(name));
      return {
        skills: skills.map((skill) => ({ ...skill, supportsDelegation: true, defaultMode: 'loaded' })),
        functions: functions.map((listed) => {
          const definition = context.registry.find(listed.name);
          return { ...listed, parameters: definition && z.toJSONSchema(definition.input, { io: 'input' }) };
        }),
        disabledExtras: extras.map((name) => ({ type: 'F' as const, name })),
      };
    },
  }),
  translation({
    name: 'disable-item',
    description: `Add a name to ${disabled.name}`,
    route: { method: 'POST', path: '/v1/ai/disabled-items' },
    right: 'administer',
    input: item,
    output: z.void(),
    handler: (context, { name }) => setDisabled(context, name, true),
  }),
  translation({
    name: 'enable-item',
    description: `Take a name out of ${disabled.name}`,
    route: { method: 'DELETE', path: '/v1/ai/disabled-items/:type/:name' },
    right: 'administer',
    input: item,
    output: z.void(),
    handler: (context, { name }) => setDisabled(context, name, false),
  }),
];
