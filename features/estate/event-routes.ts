import { eventFilter, eventRow, listEvents } from '../../core/estate/events';
import { pageOf } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';

export const operations = [
  defineOperation({
    name: 'list-events',
    description: 'The event log, newest first.',
    route: { method: 'GET', path: '/v1/events' },
    right: 'signed-in',
    input: eventFilter,
    output: pageOf(eventRow),
    handler: ({ db, actor }, filter) => listEvents(db, actor, filter),
  }),
];
