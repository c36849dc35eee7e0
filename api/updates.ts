import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Context } from '../engine/gate/operation';
import { defineStream } from '../engine/gate/operation';
import { TOPICS, type UpdateTopic } from '../features';

export type { UpdateTopic };
export type ChangeEvent = { event: 'changed'; data: UpdateTopic[] };

const QUIET_MS = 500;

/** The first event names every topic, since the client cannot know what it missed before it connected. */
async function* followUpdates({ bus, signal }: Context): AsyncGenerator<ChangeEvent> {
  const changed = new Set<UpdateTopic>(TOPICS);
  const notices = new EventEmitter();
  const subscriptions = TOPICS.map((topic) =>
    bus.subscribe(`changed:${topic}`, () => {
      changed.add(topic);
      notices.emit('notice');
    }),
  );
  try {
    for (;;) {
      if (changed.size === 0) await once(notices, 'notice', { signal });
      const data = [...changed];
      changed.clear();
      yield { event: 'changed', data };
      await sleep(QUIET_MS, undefined, { signal });
    }
  } finally {
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}

export const streams = [
  defineStream({
    name: 'follow-updates',
    description: 'The names of the lists that have changed, as `changed` events, at most two a second',
    path: '/v1/updates',
    right: 'signed-in',
    input: z.object({}),
    events: followUpdates,
  }),
];
