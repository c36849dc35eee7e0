import type { Db } from '../../core/store/db';
import type { NewRun, RunScript } from '../loop/runs';

/** Returns the current version of a library script. Its source is null if it has been deleted. */
export async function latestVersion(db: Db, script: RunScript): Promise<RunScript> {
  if (script.name === null) return script;
  const [source = null] =
    await db.column<string>`select source from scripts where lower(name) = lower(${script.name})`;
  return { ...script, source };
}

/** The text that a script's transcript has in place of a model's prompt. */
export function scriptPrompt({ name, title, source, input }: RunScript): string {
  if (title) return title;
  return [name ? `Run the script ${name}.` : 'Run this script.', source, `Input: ${JSON.stringify(input)}`]
    .filter(Boolean)
    .join('\n\n');
}

/** The gate allows only reads, so an analysis cannot change anything, ask questions or make proposals. */
export async function analysisRunSettings(db: Db, analysisId: number): Promise<Partial<NewRun>> {
  const { withheld } = await db.one<{ withheld: string[] }>`
    select withheld from analyses where id = ${analysisId}`;
  return { onWrite: 'refuse', skills: ['incident-analysis'], withheld };
}
