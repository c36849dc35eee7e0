import { ciscoCli } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  ...ciscoCli,
  setup: ['terminal length 0', 'terminal width 32767'],
  endless: /^(?:do )?(?:watch|tcpd\w*(?!.* packet-c)|sh\w* logg\w* .*\bfol\w*)\b/i,
  error: anyOf(ciscoCli.error, /^Maximum number of pending sessions/, /^'.*' returned error code/),
  enable: 'always',
  candidate: {
    pending: /\(config-s-[^()]+\)/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
};
