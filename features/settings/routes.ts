import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { pageOf } from '../../core/store/page';
import { allSettings, type Setting, writeSetting } from '../../core/store/settings';
import { parseInput } from '../../engine/gate/checks';
import { gatherInput } from '../../engine/gate/gather-input';
import { defineOperation } from '../../engine/gate/operation';
import { PROMPT_SETTINGS } from '../../engine/loop/prompts';
// A setting is declared when its module loads. These modules declare settings that no route would load.
import '../../core/access/redaction';
import '../../engine/loop/masking';
import '../../engine/gate/allowed-hosts';

const settingRow = z.object({
  name: z.string(),
  description: z.string(),
  value: z.unknown(),
  default: z.unknown(),
  schema: z.unknown().describe('The JSON Schema of its values'),
});
type SettingRow = z.output<typeof settingRow>;

const byName = z.object({ name: z.string() });

function settingNamed(wanted: string): Setting {
  const setting = allSettings().find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return requireFound(setting, `Setting ${wanted}`);
}

function toRow(setting: Setting, stored: unknown): SettingRow {
  const schema = z.toJSONSchema(setting.schema, { io: 'input', unrepresentable: 'any' });
  const { name, description } = setting;
  return { name, description, value: stored ?? setting.default, default: setting.default, schema };
}

async function storedValues(db: Db): Promise<Map<string, unknown>> {
  const rows = await db.all<{ name: string; value: unknown }>`select name, value from settings`;
  return new Map(rows.map(({ name, value }) => [name, value]));
}

export const operations = [
  defineOperation({
    name: 'list-settings',
    description: 'Every run-time setting, by name',
    route: { method: 'GET', path: '/v1/settings' },
    right: 'administer',
    input: z.object({}),
    output: pageOf(settingRow),
    async handler({ db }) {
      const stored = await storedValues(db);
      return { items: allSettings().map((setting) => toRow(setting, stored.get(setting.name))), next: null };
    },
  }),
  defineOperation({
    name: 'get-setting',
    description: 'One setting',
    route: { method: 'GET', path: '/v1/settings/:name' },
    right: 'administer',
    input: byName,
    output: settingRow,
    async handler({ db }, { name }) {
      const setting = settingNamed(name);
      return toRow(setting, (await storedValues(db)).get(setting.name));
    },
  }),
  defineOperation({
    name: 'change-setting',
    description: 'Changes a setting. It takes effect at once, in every process.',
    route: { method: 'PUT', path: '/v1/settings/:name' },
    right: 'administer',
    input: byName.extend({ value: z.unknown() }),
    output: settingRow,
    async handler({ db, redact }, input) {
      const setting = settingNamed(input.name);
      const schema = z.object({ value: setting.schema });
      const given = parseInput(schema, gatherInput(schema, { body: { value: input.value } })).value;
      const isPrompt = PROMPT_SETTINGS.some(({ name }) => name === setting.name);
      const value = isPrompt ? await redact(String(given)) : given;
      await writeSetting(db, setting, value);
      return toRow(setting, value);
    },
  }),
  defineOperation({
    name: 'reset-setting',
    description: 'Puts a setting back to its default',
    route: { method: 'DELETE', path: '/v1/settings/:name' },
    right: 'administer',
    input: byName,
    output: z.void(),
    handler: ({ db }, { name }) => writeSetting(db, settingNamed(name), null),
  }),
];
