import { LETTER } from '../shared/patterns';
import type { Cli } from '../types/cli';

export const cli: Cli = {
  // A sysname may hold nearly anything. `[V200R019C10]` is the first line of a configuration.
  prompt: new RegExp(
    `^(?:HRP_[A-Z])?(?!\\[V\\d{3}R\\d{3})[<[][~*]?(?<host>[${LETTER}(#][^<>[\\]~]*)[>\\]]$`,
    'u',
  ),
  display: /^(?:dis|disp|displ|displa|display|dir|more)\b/i,
  setup: ['screen-length 0 temporary'],
  sessionSetting: /^(?:undo )?(?:screen-\w+|terminal|cd)\b/i,
  pager: /^ *-+ More -+$/,
  error: /^\s*(?:Error(?:\[\d+\])?:|错误[:：]|Failed to generate committed config)/,
  loginQuestions: [
    { asks: /(?:Change now|change the password|Please choose 'YES' or 'NO').*\[Y\/N\] ?:$/i, keys: 'N\n' },
    { asks: /(?:security risks in the configuration|sure to save now).*\[Y\/N\] ?:?$/i, keys: 'N\n' },
  ],
  logOut: 'quit',
  submode: { prompt: /\]$/, leave: 'return' },
  candidate: { pending: /\[\*/, commit: /^comm(?:it?)?\b/, discard: 'clear configuration candidate' },
  // Only releases with two-stage configuration have `commit`, so on those a plan without the timer must include it.
  changing: {
    enter: ['system-view'],
    leave: ['return'],
    reserved: /^(?:run )?(?:return|save?|sys|system-view|comm\w* tr\w*)(?: |$)/i,
    saving: { save: ['save', '@answer y'], showSaved: 'display saved-configuration' },
    timer: {
      startsWith: 'commit',
      onRequest: true,
      instead: { leave: ['commit', 'return'], reserved: /^(?:comm(?:it?)?|abo(?:rt?)?)(?: |$)/i },
      // Without `persist`, only the session that began the trial could confirm it.
      start: ['commit trial {seconds} persist {name}', 'return'],
      confirm: ['system-view', 'commit persist {name}', 'return'],
      undo: ['system-view', 'abort trial persist {name}', '@answer y', 'return'],
      status: {
        command: 'display configuration trial status',
        pending: /^\s*Trial status *: *(?:ACTIVE|CANCELING|WAITCANCEL)/m,
        idle: /^\s*Trial status *: *INACTIVE/m,
      },
    },
  },
};
