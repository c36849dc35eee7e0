import { defineFunction } from '../gate/operation';
import { newObservation, recordObservation } from './record-observation';

export const functions = [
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
