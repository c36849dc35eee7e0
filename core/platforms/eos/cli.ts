import { CISCO_CHANGES, ciscoCli } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  ...ciscoCli,
  setup: ['terminal length 0', 'terminal width 32767'],
  endless: /^(?:do )?(?:watch|tcpd\w*(?!.* packet-c)|sh\w* logg\w* .*\bfol\w*)\b/i,
  error: anyOf(ciscoCli.error, /^Maximum number of pending sessions(?!: \d)/, /^'.*' returned error code/),
  enable: 'always',
  candidate: {
    pending: /\(config-s-[^()]+\)/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
  changing: {
    ...CISCO_CHANGES,
    timer: {
      startsWith: 'commit',
      onRequest: true,
      instead: { enter: ['configure session {name}'], reserved: /^abo(?:rt?)?$/i },
      start: ['commit timer {hh:mm:ss}'],
      confirm: ['configure session {name} commit'],
      undo: ['configure session {name} abort'],
      status: {
        command: 'show configuration sessions detail',
        pending: /^Session with pending commit timer|\bpendingCommitTimer\b/m,
        idle: /^Maximum number of completed sessions/m,
      },
    },
  },
};
