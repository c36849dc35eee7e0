import type { Cli } from './types';

export const vrp: Cli = {
  prompt: /^(?:HRP_[A-Z])?[<[][~*]?(?<host>\w[\w.:/@+-]*)[>\]]$/,
  recognise: { prompt: /^(?:HRP_[A-Z])?(?:<[^<>]+>|\[[^\]]+\])$/ },
  display: /^(?:dis|disp|displ|displa|display|dir|more)\b/i,
  setup: ['screen-length 0 temporary'],
  sessionSetting: /^(?:undo )?(?:screen-\w+|terminal|cd)\b/i,
  pager: /^ *-+ More -+$/,
  error: /^\s*Error:/,
  loginQuestions: [{ asks: /(?:Change now|change the password)\? ?\[Y\/N\] ?:$/i, keys: 'N\n' }],
  submode: { prompt: /\]$/, leave: 'return' },
  candidate: { pending: /\[\*/, discard: 'clear configuration candidate' },
};
