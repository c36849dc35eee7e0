import type { Cli } from '../types/cli';

export const cli: Cli = {
  prompt:
    /^(?:[*!] )*(?:\([\w -]+\) )?(?:Slot-\d+ )?(?:VPEX )?(?<host>\w[\w .:/#&()+~-]*)\.\d+ (?<level>[>#])$/,
  display: /^(?:sh|sho|show)\b/i,
  setup: ['disable clipaging', 'disable cli paging', 'disable cli refresh'],
  sessionSetting: /^(?:(?:en|dis)\w* (?:cli|log display)|virtual-router|cd\b)/i,
  pager: /^Press <SPACE> to continue or <Q> to quit:$/,
  endless: /^pi(?:ng?)? (?:.* )?cont\w*(?: |$)/i,
  error: /^\s*(?:%% |Error:|Permission denied|This user does not have permissions|Configuration failed)/i,
  changing: { enter: [], leave: [], reserved: /^save?(?: |$)/i, saving: 'by-hand' },
};
