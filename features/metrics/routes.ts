import { defineOperation } from '../../engine/gate/operation';
import { pushedSamples, pushReport, pushSamples } from './push';

export const operations = [
  defineOperation({
    name: 'push-samples',
    description: 'Add samples to the push metrics of a node.',
    route: { method: 'POST', path: '/v1/metrics/push' },
    right: 'send-alerts',
    audited: false,
    input: pushedSamples,
    output: pushReport,
    handler: ({ db, actor }, input) => pushSamples(db, actor, input),
  }),
];
