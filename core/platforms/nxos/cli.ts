import { ios, UNTIMED } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const nxos: Cli = {
  ...ios,
  recognise: { version: /Cisco Nexus Operating System|NX-OS|^ +kickstart: +version/m },
  endless: /^(?:do )?(?:ping6? .*\bunl\w*|ethanalyzer local interface|watch)\b/i,
  error: anyOf(
    ios.error,
    /^(?:Syntax error while parsing|Cmd exec error|Permission denied|Configuration update aborted)/,
  ),
  allowEightBits: undefined,
  candidate: {
    pending: /\(config-s(?:-[^()]+)?\)#$/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
  changing: {
    ...UNTIMED,
    saving: { save: ['copy running-config startup-config'], showSaved: 'show startup-config' },
  },
};
