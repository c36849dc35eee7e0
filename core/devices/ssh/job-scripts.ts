import { shellQuoted } from '../../common/text';
import { BASH_OR_SH, type Login } from './login-shell';
import { ASKPASS_EXPORTS, SUDO_WITH_TERMINAL } from './sudo';

/**
 * The POSIX sh that runs a write on a Linux host, so that it does not depend on the connection.
 *
 * A job has a private folder with three files. They are written in place, which works on a full disk, and are
 * reached through descriptors, which works when the command itself empties /var/tmp.
 *
 *   7  copy     `open`, then `whole` or `cut`: what became of the output
 *   8  output   the first part of what the command printed
 *   9  state    `running <pid> <session>`, then `exit <status>`
 */

/** A dot keeps it out of `rm -rf /var/tmp/*`. */
export const PREFIX = '.nocturne-job-';
/** /var/tmp outlives a reboot. /dev/shm has room when the disks have none. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: This is shell syntax.
export const PLACES = '"${TMPDIR:-/var/tmp}" /tmp /dev/shm';
const ABANDONED_AFTER_DAYS = 7;

export const IS_MINE = `
is_mine() { [ -O "$1" ] && [ ! -L "$1" ]; }`;

export const COMMON = `${IS_MINE}
is_running() {
  read -r state pid session </proc/self/fd/9
  [ "$state" = running ] && [ /proc/$pid/fd/9 -ef /proc/self/fd/9 ]
}
open_files() { command exec 7<"$folder/copy" 8<"$folder/output" 9<"$folder/state"; }
find_job() {
  for place in ${PLACES}; do
    folder=$place/$name
    is_mine "$folder" && open_files && return
  done
  return 1
}`;

/**
 * Makes `$shell` run the script on its standard input. In an argument list, every local user could read a secret in
 * the script, and a `pkill -f` in it would match the script itself.
 */
export const RUN_INPUT = `"$shell" -c '__script=$(cat); eval "$__script" </dev/null' 2>&1`;

/** sudo runs this for its password. It waits at a pipe in the folder until Nocturne is there to answer. */
const ASKPASS = `
read -r _ _ _ sudo _ </proc/$PPID/stat
folder=$NOCTURNE_JOB
mkdir -m 700 "$folder" 2>/dev/null
[ -O "$folder" ] && [ ! -L "$folder" ] && mkfifo -m 600 "$folder/new-$$" && command exec 3<>"$folder/new-$$" &&
  mv "$folder/new-$$" "$folder/ask-$$-$sudo" && IFS= read -r password <&3 && [ "$password" ] &&
  printf '%s\\n' "$password" || kill -9 $sudo`;

/** Serves `ASKPASS`. The script's own `get_password` sets `password` for the sudo with the given process id. */
export const ANSWER_SUDO = `
answer_sudo() {
  for pipe in "$folder"/ask-*; do
    [ -p "$pipe" ] && is_mine "$folder" || continue
    {
      # Had another follower removed the pipe just now, this would be a file, and no password may go there.
      if [ -p /proc/self/fd/6 ]; then
        get_password "\${pipe##*-}"
        printf '%s\\n' "$password" >&6
      fi
    } 6<>"$pipe"
    rm -f "$pipe"
  done
}`;

/** Prints the output as it comes, then how the job ended. It removes the folder once Nocturne has stored that. */
const FOLLOW = `${ANSWER_SUDO}
say() { echo "$mark $*" || exit; }
get_password() { say sudo "$1"; IFS= read -r password || exit; }
follow() {
  say found
  set -- 0.01 0.01 0.02 0.02 0.05 0.05 0.1 0.1 0.25
  while is_running; do
    cat <&8
    answer_sudo
    # This ends the follower when the connection is gone.
    say running
    sleep $1 || sleep 1
    [ $# = 1 ] || shift
  done
  # A child that the command left behind may hold the output open for ever.
  for pause in 0.01 0.02 0.1 0.4 1 1.5 0; do
    read -r copy </proc/self/fd/7
    [ "$copy" = open ] || break
    sleep $pause
  done
  cat <&8
  read -r state status _ </proc/self/fd/9
  if [ "$state" = exit ]; then say exit $status $copy; else say killed; fi
  read -r _ && rm -rf "$folder"
}`;

const START = `
record() { printf '%-40s\\n' "$2" 1<>/proc/self/fd/$1; }
remove_abandoned() {
  for old in "$place"/${PREFIX}*; do
    is_mine "$old" && find "$old" -prune -mtime +${ABANDONED_AFTER_DAYS - 1} -exec rm -rf {} +
  done
}
make_job() {
  for place in ${PLACES}; do
    remove_abandoned
    folder=$place/$name
    mkdir -m 700 "$folder" || continue
    # A disk with room for the status alone would lose all of the output.
    dd if=/dev/zero of="$folder/output" bs=65536 count=1 &&
      true >"$folder/output" >"$folder/copy" >"$folder/state" && open_files &&
      record 7 open && record 9 "running $$ $$" && is_running && return
    rm -rf "$folder"
  done
  return 1
}
run_command() {
  trap : HUP INT TERM
  read -r pid _ </proc/self/stat
  record 9 "running $pid $$"
  printf %s "$command" | (export NOCTURNE_JOB="$folder"; exec ${RUN_INPUT} 7<&- 8<&- 9<&-)
  record 9 "exit $?"
}
# Past the limit, or on a full disk, the rest is thrown away, so that the command neither waits nor dies.
keep_output() {
  trap '' HUP INT TERM XFSZ
  if (ulimit -c 0; ulimit -f $blocks; exec cat >>/proc/self/fd/8); then record 7 whole; else record 7 cut; cat; fi
}
make_job 2>/dev/null || { say no-folder; exit; }
# A pipeline, because what is started with & ignores SIGINT, and so would every daemon that the command starts.
exec 3<&0
(exec </dev/null >/dev/null 2>&1 3<&-; run_command | keep_output) | follow <&3`;

function header(name: string): string {
  return `name=${shellQuoted(PREFIX + name)}${COMMON}`;
}

interface Start {
  command: string;
  login: Login;
  hasPassword: boolean;
  maxBytes: number;
}

/** `mark` begins each line that is meant for Nocturne. */
export function startScript(
  name: string,
  mark: string,
  { command, login, hasPassword, maxBytes }: Start,
): string {
  return [
    `${header(name)}\nmark=${mark} blocks=${Math.ceil(maxBytes / 512)}`,
    `shell=${login.shell === 'posix' ? '$SHELL' : BASH_OR_SH}`,
    `command=${shellQuoted(login.sudoNeedsTerminal ? SUDO_WITH_TERMINAL + command : command)}`,
    hasPassword ? `${ASKPASS_EXPORTS} ASKPASS=${shellQuoted(ASKPASS)}` : '',
    FOLLOW,
    START,
  ].join('\n');
}

/** It never starts anything. */
export function followScript(name: string, mark: string): string {
  return `${header(name)}\nmark=${mark}${FOLLOW}\nif find_job; then follow; else say missing; fi`;
}

export const NOT_RUNNING = 3;

/** Sets `leaders` for the stop script, or exits. */
export const FIND_LEADERS = `find_job && is_running || exit ${NOT_RUNNING}\nleaders=" $session "`;

export function findJobScript(name: string): string {
  return `${header(name)}\n${FIND_LEADERS}`;
}
