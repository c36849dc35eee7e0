import type { z } from 'zod';
import { publish } from './bus';
import type { Db } from './db';
import { json } from './sql';

/** A value that admins change at run time. Each is declared beside the code that obeys it. */
export interface Setting<Value = unknown> {
  name: string;
  description: string;
  schema: z.ZodType<Value>;
  default: Value;
  /**
   * What admins are asked after an upgrade whose migration calls `ask_admins` for this setting. "Yes" chooses the
   * default, and "no" keeps the value that the migration stored.
   */
  question?: string;
  /**
   * Runs in the transaction that changes the setting, to wake work that is waiting based on the old value.
   */
  onChange?(tx: Db): Promise<void>;
}

const declared = new Map<string, Setting>();

export function defineSetting<Value>(setting: Setting<Value>): Setting<Value> {
  declared.set(setting.name, setting);
  return setting;
}

export function allSettings(): Setting[] {
  return [...declared.values()].sort((a, b) => a.name.localeCompare(b.name));
}

/** Reads the row each time, so that a change applies at once in every process. */
export async function readSetting<Value>(db: Db, setting: Setting<Value>): Promise<Value> {
  const [stored] = await db.prepared.column<Value>`select value from settings where name = ${setting.name}`;
  return stored ?? setting.default;
}

/** A null value resets the setting to its default. */
export async function writeSetting<Value>(
  db: Db,
  setting: Setting<Value>,
  value: Value | null,
): Promise<void> {
  if (value === null) {
    await db.run`delete from settings where name = ${setting.name}`;
  } else {
    await db.run`
      insert into settings (name, value) values (${setting.name}, ${json(value)})
      on conflict (name) do update set value = excluded.value, undecided = false`;
  }
  await setting.onChange?.(db);
  await publish(db, 'settings');
}
