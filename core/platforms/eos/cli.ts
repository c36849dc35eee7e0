import { ios, UNTIMED } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const eos: Cli = {
  ...ios,
  recognise: { version: /^\s*Arista\b|^Software image version:/m },
  setup: ['terminal length 0', 'terminal width 32767'],
  endless: /^(?:do )?(?:watch|tcpd\w*(?!.* packet-c)|sh\w* logg\w* .*\bfol\w*)\b/i,
  error: anyOf(ios.error, /^Maximum number of pending sessions/, /^'.*' returned error code/),
  allowEightBits: undefined,
  enable: 'always',
  candidate: {
    pending: /\(config-s-[^()]+\)/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
  changing: UNTIMED,
};
