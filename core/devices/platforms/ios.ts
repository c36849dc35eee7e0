import type { Cli } from './types';

export const ios: Cli = {
  prompt: /^(?<host>\w[\w.:/@+-]*)(?:\([^()]+\)){0,2}(?<level>[>#])$/,
  recognise: { version: /Cisco IOS(?![ -]XR)|Cisco Internetwork Operating System/ },
  display: /^(?:do )?(?:sh|sho|show|more|dir)\b/i,
  setup: ['terminal length 0', 'terminal width 511'],
  sessionSetting: /^(?:do )?(?:ter\w*|cd)\b/i,
  pager: /^ *<?-+ ?More ?-+>?$/,
  // Most messages that start with % are errors. Notices and log lines (%LINK-3-UPDOWN) are not.
  error:
    /^%(?![\w-]+-\d-\w+:| *(?:warning|note|info|portfast|generating|the key|the name for|you already|they will|applying|access vlan does not|please wait))|^(?:Command authorization failed|Command rejected|Bad mask|ERROR:)/i,
  oneKeyQuestion: /\[confirm\]$/,
  logOut: 'exit',
  enable: 'with-password',
  submode: { prompt: /\((?!maint-mode\)|s\d\))[^()]+\)#$/, leave: 'end' },
};
