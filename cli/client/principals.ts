import type { ApiClient } from './http';

/** The id of the user or group with this name. */
export async function idOf(client: ApiClient, kind: 'user' | 'group', name: string): Promise<number> {
  const [match] = await (kind === 'user'
    ? client.list('list-users', { username: name })
    : client.list('list-groups', { name }));
  if (!match) throw new Error(`There is no ${kind} named ${name}`);
  return match.id;
}
