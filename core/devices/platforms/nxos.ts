import { ios } from './ios';
import type { Cli } from './types';

export const nxos: Cli = {
  ...ios,
  recognise: { version: /Cisco Nexus Operating System|NX-OS/ },
  candidate: {
    pending: /\(config-s(?:-[^()]+)?\)#$/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
};
