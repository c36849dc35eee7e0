import { setTimeout as sleep } from 'node:timers/promises';
import type { Moment, Sabotage } from '../moments';
import { LONG_WRITE_MS } from '../rig/devices';
import type { Fault } from './fault';

function sabotage(name: string, weight: number, moment: Moment, how: Sabotage): Fault {
  return {
    name,
    weight,
    async strike({ rig, struck }) {
      const text = await rig.moments.next(moment, how);
      struck(moment === 'write' ? [text] : []);
    },
  };
}

export const CUT_AFTER_WRITE = sabotage('cut SSH after a write took effect', 1, 'write', 'drop-after');

export const LONG_WRITE: Fault = {
  name: 'make a write take long',
  weight: 1,
  async strike({ rig, struck }) {
    struck([await rig.moments.next('write', 'hold')]);
    await sleep(LONG_WRITE_MS + 1000, undefined, { signal: rig.signal });
  },
};

export const CONNECTION_FAULTS = [
  LONG_WRITE,
  sabotage('cut SSH at another line', 3, 'read', 'drop-before'),
  sabotage('cut SSH before a write took effect', 1, 'write', 'drop-before'),
  CUT_AFTER_WRITE,
  sabotage('cut the model as it asks for a write', 3, 'model-before-write', 'cut'),
  sabotage('cut the model after a write', 3, 'model-after-write', 'cut'),
  sabotage('duplicate a submission', 3, 'submission', 'duplicate'),
  sabotage('duplicate a decision', 3, 'decision', 'duplicate'),
];
