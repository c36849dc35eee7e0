import { createInterface } from 'node:readline';
import { Pool } from 'pg';

/** What the two agent baselines share: their prompt, their one function, and how they are told to run. */
export const SYSTEM = 'You are an operations assistant.';
export const READ_NOTE = { name: 'get-object-ai-data', description: 'Read a note kept on an object.' };

const pool = new Pool({ connectionString: process.env.DATABASE_URL });

export async function readNote({ object, key }: { object: string; key: string }): Promise<string> {
  const { rows } = await pool.query('select value from notes where object = $1 and key = $2', [object, key]);
  return JSON.stringify(rows[0]);
}

/** Each line of input lists the ids of runs, which are made at once. */
export async function serve(runAgent: (runId: string) => Promise<unknown>): Promise<void> {
  for await (const line of createInterface(process.stdin)) {
    const runIds: string[] = JSON.parse(line);
    await Promise.all(runIds.map((runId) => runAgent(runId)));
    console.log('true');
  }
}
