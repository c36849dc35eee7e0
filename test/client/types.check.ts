// `npm run typecheck` is this file's test: it fails when a line that is marked as an error compiles.
import { type Client, pathOf } from '../../client';

export async function rightCalls(api: Client): Promise<void> {
  const task = await api.call('get-task', { id: 1 });
  // A date arrives as text.
  task.createdAt satisfies string;
  (await api.list('list-tasks', { state: 'paused' })) satisfies { id: number }[];
  await api.call('delete-task', { id: '1' });
  await api.call('get-status');
  for await (const { event, data } of api.events('follow-run', { id: 1 })) {
    if (event === 'text') data.offset satisfies number;
  }
  pathOf('export-chat', { id: 1 });
}

export async function wrongCalls(api: Client): Promise<void> {
  // @ts-expect-error There is no such operation.
  await api.call('get-tusk', { id: 1 });
  // @ts-expect-error The path's parameter is missing.
  await api.call('get-task');
  // @ts-expect-error A required field is missing.
  await api.call('send-message', { id: 1 });
  // @ts-expect-error There is no such field.
  await api.call('create-task', { prompt: 'Look.', promt: 'Look.' });
  // @ts-expect-error This operation has no fields.
  await api.call('get-status', { id: 1 });
  // @ts-expect-error The field has another type.
  await api.call('create-task', { prompt: 7 });
  // @ts-expect-error There is no such state.
  await api.list('list-tasks', { state: 'asleep' });
  // @ts-expect-error The reply has no such field.
  (await api.call('get-task', { id: 1 })).colour;
  // @ts-expect-error The items have no such field.
  (await api.list('list-tasks'))[0]?.colour;
  // @ts-expect-error This operation is not a list.
  await api.list('get-task', { id: 1 });
  // @ts-expect-error A stream cannot be called.
  await api.call('follow-run', { id: 1 });
  // @ts-expect-error There is no such route.
  pathOf('export-chats', { id: 1 });
}
