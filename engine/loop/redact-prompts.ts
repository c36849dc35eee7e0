import type { LiveRedactor } from '../../core/access/redaction';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { PROMPT_SETTINGS } from './prompts';

/** Redacts the stored prompts again. They may come from an older version, or hold a password that was stored later. */
export async function redactStoredPrompts(db: Db, { redact }: LiveRedactor): Promise<void> {
  const stored = await db.all<{ name: string; value: string }>`
    select name, value from settings where name = any(${PROMPT_SETTINGS.map(({ name }) => name)})`;
  for (const { name, value } of stored) {
    const redacted = await redact(value);
    if (redacted === value) continue;
    // Each run keeps a copy in its system prompt, and sends that again when it goes on.
    await db.run`
      update runs set system = replace(system, ${value.trim()}, ${redacted.trim()}) where strpos(system, ${value.trim()}) > 0`;
    // An admin's change in the meantime is kept.
    await db.run`update settings set value = ${json(redacted)} where name = ${name} and value #>> '{}' = ${value}`;
  }
}
