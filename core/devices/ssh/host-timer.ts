import { createHash } from 'node:crypto';
import { shellQuoted } from '../../common/text';
import type { ShellCli } from '../../platforms/types/cli';
import { timerProcess } from './host-timer-process';
import { IS_MINE, PLACES, PREFIX } from './job-scripts';
import { SUDO_WITH_TERMINAL } from './sudo';

/**
 * The commands that start, read and stop a rollback timer on a Linux host. Each one that writes is sent as a job.
 *
 * A timer has a private folder, named like a job's, so that an abandoned one is removed in the same way. Its state is
 * the name of one empty file there, because a rename is atomic and works on a full disk:
 *
 *   armed -> confirmed
 *   armed -> firing -> failed, or the folder is removed
 */

const STATES = ['armed', 'firing', 'confirmed', 'failed', 'dead', 'gone'] as const;
/** `dead`: its process was killed before it fired. `gone`: it never started, or it has rolled back. */
export type HostTimerState = (typeof STATES)[number];

export const TIMER_PENDING = /^timer armed$/m;
export const TIMER_IDLE = new RegExp(`^timer (${STATES.join('|')})$`, 'm');

export interface HostTimerReading {
  state: HostTimerState;
  /** The end of what a failed rollback printed. */
  output: string;
}

export function parseTimerStatus(text: string): HostTimerReading | undefined {
  const [, word, output = ''] = text.split(TIMER_IDLE);
  const state = STATES.find((each) => each === word);
  return state && { state, output: output.trim() };
}

export interface HostTimer {
  name: string;
  seconds: number;
  /** A script, or with `cli` the lines for that command line. */
  rollback: string;
  cli?: ShellCli;
  usesSudo: boolean;
  /** Whether a failed rollback may leave its output on the disk. */
  keepsOutput: boolean;
}

const FIND = `${IS_MINE}
for place in ${PLACES} ''; do
  folder=\${place:+$place/$name}
  is_mine "$folder" && break
done
has() { [ -n "$folder" ] && [ -e "$folder/$1" ]; }
is_alive() { has pid && read -r pid _ <"$folder/pid" && [ "/proc/$pid/fd/9" -ef "$folder/pid" ]; } 2>/dev/null
fail() { echo "$1"; exit 1; }`;

/** The states are tested in the order in which they follow each other, so that a rename meanwhile is not missed. */
const STATUS = `
if is_alive; then waiting=armed working=firing; else waiting=dead working=failed; fi
if has armed; then echo timer $waiting
elif has firing; then echo timer $working
elif has confirmed; then echo timer confirmed
elif has failed; then echo timer failed; cat "$folder/output" 2>/dev/null
else echo timer gone; fi`;

/** logind spares root, unless it has a list of its own. */
const REQUIRE_SURVIVAL = `
logind() { busctl --timeout=5 get-property org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager $1 2>/dev/null; }
ends_at_logout() {
  [ -d /run/systemd/system ] || return 1
  user=$(id -un)
  case $(logind KillExcludeUsers) in *"\\"$user\\""*) return 1 ;; "as 0") [ "$user" != root ] || return 1 ;; esac
  case $(logind KillOnlyUsers) in *"\\"$user\\""*) ;; "as 0") [ "$(logind KillUserProcesses)" = "b true" ] ;; *) return 1 ;; esac
}
! ends_at_logout || fail "This host ends the login's processes at logout. Add $user to KillExcludeUsers in logind.conf."`;

/** The job gives the password to whatever asks as sudo does. A wrong one must show before anything is changed. */
const GET_PASSWORD = `
if [ -n "$ASKPASS" ] && [ "$(id -u)" != 0 ]; then
  sudo -l >/dev/null || fail "The timer could not use sudo."
  password=$(sh -c '"$SUDO_ASKPASS" "$SUDO_PROMPT"; exit') || fail "The timer did not get the password for sudo."
fi
[ "$(command -v sudo)" != sudo ] || prelude=${shellQuoted(SUDO_WITH_TERMINAL)}`;

/** `job` is written in place later, when the disk may be full. */
const MAKE_FOLDER = `
[ -z "$folder" ] || fail "A timer of this name exists already: $folder"
for place in ${PLACES} ''; do
  [ -n "$place" ] || fail "The host has no room for the timer."
  folder=$place/$name
  mkdir -m 700 "$folder" 2>/dev/null || continue
  (cd "$folder" && printf '%80s\\n' '' | tee job >pid && true >armed) 2>/dev/null && break
  rm -rf "$folder"
done`;

const AWAIT_START = `
for pause in 0.02 0.05 0.1 0.2 0.5 1 1 2 5; do
  is_alive && { echo "The timer is running."; exit; }
  sleep $pause
done
rm -rf "$folder"
fail "The timer did not start."`;

const CONFIRM = `
has armed && mv "$folder/armed" "$folder/confirmed" 2>/dev/null || fail "The timer had fired already."
! is_alive || kill -9 $pid
echo "The timer is stopped."`;

/** The timer runs the rollback itself, so that it runs once and does not depend on this connection. */
const FIRE = `
! has armed || is_alive || fail "The timer is no longer running."
! has armed || mv "$folder/armed" "$folder/firing" 2>/dev/null
! has confirmed || fail "The change had been confirmed already."
while is_alive; do sleep 0.2 || sleep 1; done
has firing || has failed || { echo "The timer has fired and finished."; exit 0; }
cat "$folder/output" 2>/dev/null
rm -rf "$folder"
fail "The rollback did not succeed."`;

/** It signs in before it looks, and the timer does the reverse. So either the timer stops it, or it does not begin. */
const BEFORE_APPLY = `
[ -n "$NOCTURNE_JOB" ] && has job && echo "\${NOCTURNE_JOB##*/}" 1<>"$folder/job" && has armed && is_alive ||
  fail "The timer is not running, so nothing was applied."`;

const REMOVE = `
! is_alive || kill -9 $pid
[ -z "$folder" ] || rm -rf "$folder"`;

/** Quoted, so that the text needs no escaping. No text can hold its own checksum. */
function hereDocument(text: string): string {
  const end = `END_${createHash('sha256').update(text).digest('hex').slice(0, 32)}`;
  return `<<'${end}'\n${text}\n${end}`;
}

function armScript({ seconds, rollback, cli, usesSudo, keepsOutput }: HostTimer): string {
  const output = keepsOutput ? '"$folder/output"' : '/dev/null';
  const script = cli ? `${cli.runLines} >/dev/null ${hereDocument(rollback)}` : rollback;
  return [
    REQUIRE_SURVIVAL,
    'password= prelude=',
    usesSudo ? GET_PASSWORD : '',
    MAKE_FOLDER,
    // In an argument list, a `pkill -f` in the change could match the timer.
    `print_timer() {\ncat ${hereDocument(timerProcess(usesSudo, cli))}\n}\ntimer=$(print_timer)`,
    // The second setsid forks. What is started with & would ignore SIGINT, as would each daemon that it starts.
    `printf '%s\\n' "$password" | NOCTURNE_TIMER=$timer setsid setsid sh -c 'eval "$NOCTURNE_TIMER"' nocturne-timer \\
  "$folder" ${seconds} "$0" ${output} "$prelude" >/dev/null 2>&1 4${hereDocument(script)}`,
    AWAIT_START,
  ].join('\n');
}

/** `beforeApply` and `remove` go before other commands, so they leave no variable or option behind. */
export function hostTimer(
  timer: HostTimer,
): Record<'arm' | 'status' | 'confirm' | 'fire' | 'beforeApply' | 'remove', string> {
  const find = `name=${shellQuoted(`${PREFIX}timer-${timer.name}`)}${FIND}`;
  return {
    arm: find + armScript(timer),
    status: find + STATUS,
    // A router's configuration shows whether it was confirmed. On Linux the mark stays until `remove`.
    confirm: find + CONFIRM + (timer.cli ? REMOVE : ''),
    fire: find + FIRE,
    beforeApply: `(${find}${BEFORE_APPLY}) || exit`,
    remove: `(${find}${REMOVE})`,
  };
}
