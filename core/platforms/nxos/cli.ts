import { CISCO_CHANGES, ciscoCli } from '../shared/cisco/cli';
import { anyOf } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  ...ciscoCli,
  endless: /^(?:do )?(?:ping6? .*\bunl\w*|ethanalyzer local interface|watch)\b/i,
  error: anyOf(
    ciscoCli.error,
    /^(?:Syntax error while parsing|Cmd exec error|Permission denied|Configuration update aborted)/,
  ),
  candidate: {
    pending: /\(config-s(?:-[^()]+)?\)#$/,
    commit: /^(?:conf\w* ses\w* \S+ )?commit\b/,
    discard: 'abort',
  },
  changing: {
    ...CISCO_CHANGES,
    saving: { save: ['copy running-config startup-config'], showSaved: 'show startup-config' },
  },
};
