import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { permission } from '../gate/permission-levels';

export const mode = z.strictObject({
  key: z.string().regex(/^[a-z][\w-]{0,31}$/),
  name: z.string().trim().min(1).max(64),
  permission: permission.describe('The permission that a chat gets when it switches to this mode'),
  withheld: z.array(z.string().max(64)).max(1000).describe('The skills and functions that it leaves out'),
});
export type Mode = z.output<typeof mode>;

export const modes = defineSetting<Mode[]>({
  name: 'AI.Modes',
  description: 'The modes that a chat can be in. A new chat starts in the first',
  schema: z
    .array(mode)
    .min(1)
    .max(20)
    .refine((all) => new Set(all.map(({ key }) => key)).size === all.length, 'Two modes have the same key'),
  default: [
    { key: 'auto-pilot', name: 'Auto Pilot', permission: 'auto', withheld: [] },
    {
      key: 'overlord',
      name: 'Overlord',
      permission: 'ask',
      withheld: ['tasks', 'delegate-to-skill', 'delegate-to-agent'],
    },
  ],
});

/** The first mode when no key is given. */
export async function findMode(db: Db, key?: string): Promise<Mode> {
  const all = await readSetting(db, modes);
  const wanted = all.find((candidate) => key === undefined || candidate.key === key);
  if (wanted) return wanted;
  throw new Refusal(
    'invalid',
    `mode: there is no mode ${key}. Choose one of ${all.map((other) => other.key).join(', ')}`,
  );
}
