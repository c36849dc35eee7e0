import { newObservation, recordObservation } from '../../core/control/operators/record-observation';
import { type AssistantFunction, defineFunction } from '../../core/gate/operation';

export const functions: AssistantFunction[] = [
  defineFunction({
    name: 'record-observation',
    description: 'Record a finding for people to review: a fault, a trend, a recovery.',
    input: newObservation,
    right: 'use-assistant',
    effect: 'note',
    offeredTo: ['operator'],
    handler: recordObservation,
  }),
];
