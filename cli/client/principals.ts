import type { ApiClient } from './http';

/** The id of the user or group with this name. */
export async function idOf(client: ApiClient, kind: 'user' | 'group', name: string): Promise<number> {
  const [match] = await client.list<{ id: number }>(
    `/v1/${kind}s`,
    kind === 'user' ? { username: name } : { name },
  );
  if (!match) throw new Error(`There is no ${kind} named ${name}`);
  return match.id;
}
