import { CISCO_CHANGES, ciscoCli } from '../shared/cisco/cli';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  ...ciscoCli,
  allowEightBits: 'terminal exec-character-bits 8',
  changing: {
    ...CISCO_CHANGES,
    timer: {
      startsWith: 'own-command',
      start: ['configure terminal revert timer {minutes}', 'end'],
      confirm: ['configure confirm'],
      undo: ['configure revert now'],
      status: {
        command: 'show archive config rollback timer',
        pending: /^\s*Timer value:/m,
        idle: /No Rollback Confirmed Change pending|Archive feature not enabled/i,
      },
      needs: 'The timer needs an `archive` path in the configuration. Add one, or set timerMinutes to null.',
    },
  },
};
