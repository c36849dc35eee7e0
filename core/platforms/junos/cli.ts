import { anyOf, LETTER } from '../shared/patterns';
import type { Cli } from '../types/cli';

const TIME = /\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/.source;
const LATEST_COMMIT_IS_TIMED = new RegExp(
  `^0 +(${TIME}) .*\\s+commit confirmed, rollback in (\\d+) ?min`,
  'm',
);
const CURRENT_TIME = new RegExp(`^Current time: (${TIME})`, 'm');
/** The device looks at its timer only once a minute, and its rollback is listed only when it is complete. */
const LATE_MINUTES = 3;

/**
 * Older releases do not print "rollback pending". A rollback or a confirming `commit` adds an entry to the
 * history, but `commit check` confirms without one. So the latest entry counts only until its time is up.
 */
function isRollbackPending(output: string): boolean {
  if (/^\s*rollback pending/m.test(output)) return true;
  const [, committedAt, minutes] = LATEST_COMMIT_IS_TIMED.exec(output) ?? [];
  if (committedAt === undefined) return false;
  const now = CURRENT_TIME.exec(output)?.[1];
  if (now === undefined) return true;
  const elapsedMs = Date.parse(`${now}Z`) - Date.parse(`${committedAt}Z`);
  return elapsedMs < (Number(minutes) + LATE_MINUTES) * 60_000;
}

export const cli: Cli = {
  // A login from a directory may be `name@domain` or `DOMAIN\name`.
  prompt: new RegExp(`^(?:[${LETTER}.@+\\\\/-]+@)?(?<host>\\w[\\w.:/+()-]*)[>#]$`, 'u'),
  abovePrompt: /^(?:\{[\w:-]+\}(?:\[edit.*\])?|\[edit.*\]|# commit confirmed will be rolled back in .*)$/,
  display: /^(?:run )?(?:sh|sho|show|file show)\b/,
  setup: ['set cli screen-length 0', 'set cli complete-on-space off', 'set cli screen-width 1024'],
  sessionSetting: /^(?:run )?(?:set cli|monitor start)\b/,
  pager: /^---\(more(?: \d+%)?\)---$/,
  endless: anyOf(
    /^(?:run )?pi(?:ng?)? (?!mpls|(?:.* )?(?:cou?n?t? \d|rap(?:id?)?(?: |$)))/,
    /^(?:run )?mon\w* (?:int|tra\w*(?!.* cou?n?t? \d))/,
    /^(?:run )?tr\w* monitor (?!(?:.* )?summary)/,
    /^(?:run )?sh\w* .*\| *refresh(?: \d+)?$/,
  ),
  error: anyOf(
    /^\s*(?:syntax error|unknown command|missing (?:mandatory )?argument|error:|permission denied)/,
    /^\s*(?:invalid (?:value|numeric|ip|interface)|'[^']*' is ambiguous|No valid completions)/,
    /^\s*Value \S+ is not within range/,
  ),
  submode: { prompt: /#$/, leave: 'exit configuration-mode' },
  candidate: {
    pending: ['top', 'show | compare'],
    commit: /^commit\b(?!.* (?:check|at)\b)/,
    discard: 'rollback 0',
    foreignChanges: /^The configuration has been changed but not committed/m,
    abandonQuestion: /^Exit with uncommitted changes/,
  },
  logOut: 'exit',
  startFromShell: 'exec cli',
  changing: {
    enter: ['configure exclusive'],
    leave: ['commit', 'exit configuration-mode'],
    reserved:
      /^(?:top |up (?:\d+ )?|run )*(?:com(?:m|mi|mit)?|ro(?:l\w*)?|conf\w*|exit?|q(?:u|ui|uit)?)(?: |$)/i,
    saving: 'not-needed',
    timer: {
      startsWith: 'commit',
      start: ['commit confirmed {minutes}', 'exit configuration-mode'],
      confirm: ['configure exclusive', 'commit', 'exit configuration-mode'],
      undo: ['configure exclusive', 'rollback 1', 'commit', 'exit configuration-mode'],
      status: {
        command: 'show system commit\nshow system uptime',
        pending: { test: isRollbackPending },
        idle: /^0\s/m,
      },
    },
  },
};
