import { z } from 'zod';
import { checkReply } from '../../api/check-reply';

const list = {
  name: 'list-things',
  output: z.object({ items: z.array(z.object({ id: z.int(), at: z.date(), note: z.string().optional() })) }),
};
const item = { id: 1, at: new Date() };

test('a reply that matches its schema passes', () => {
  expect(() => checkReply(list, { items: [{ ...item, unsent: undefined }] })).not.toThrow();
  expect(() => checkReply({ name: 'delete-thing' }, undefined)).not.toThrow();
});

test.each([
  [{ ...item, hash: 'x' }, 'items.0.hash: unknown field'],
  [{ at: item.at }, 'items.0.id: Invalid input'],
  [{ ...item, id: '1' }, 'items.0.id: Invalid input'],
  [{ ...item, note: null }, 'items.0.note: Invalid input'],
])('the reply %j is a mismatch', (wrong, message) => {
  expect(() => checkReply(list, { items: [wrong] })).toThrow(message);
});

test('a route that replies must have a schema', () => {
  expect(() => checkReply({ name: 'get-thing' }, item)).toThrow('The reply of get-thing does not match');
});
