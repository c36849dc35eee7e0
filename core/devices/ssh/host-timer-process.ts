import { shellQuoted } from '../../common/text';
import { ANSWER_SUDO, COMMON, FIND_LEADERS, IS_MINE, RUN_INPUT } from './job-scripts';
import { stopCommand } from './stop';

/**
 * The POSIX sh of the process that waits on the host and runs the rollback. It runs as the login, in a session of its
 * own. The rollback and the password for sudo are only in its memory, and never in a file or an argument.
 */

const KEPT_OUTPUT_BYTES = 2000;

/** The rollback comes on descriptor 4, and the password on standard input. */
const START = `
folder=$1 seconds=$2 shell=$3 output=$4 prelude=$5
unset NOCTURNE_TIMER
IFS= read -r stored
rollback=$(cat <&4)
exec </dev/null 4<&- 7<"$folder/job" 9<"$folder/pid"
export NOCTURNE_JOB="$folder"
# A host that shuts down ends this process, and must not come back with the change.
ending=
trap 'ending=yes' TERM
trap : HUP INT
clock() { IFS=. read -r now _ </proc/uptime; }
clock
end=$((now + seconds))`;

/** The rename decides the race: the confirmation renames the same file, and only one of the two can succeed. */
const WAIT = `
echo $$ 1<>"$folder/pid" || exit
while [ -e "$folder/armed" ] && [ $now -le $end ] && [ ! "$ending" ]; do sleep 1; clock; done
mv "$folder/armed" "$folder/firing"
[ ! -e "$folder/confirmed" ] || exit`;

/** Each sudo is answered once, because three wrong passwords would lock many accounts. */
const ROLL_BACK = `${IS_MINE}${ANSWER_SUDO}
answered=
get_password() {
  case $answered in *" $1 "*) password= ;; *) password=$stored answered="$answered $1 " ;; esac
}
run_rollback() {
  printf '%s\\n' "$prelude$rollback" | ${RUN_INPUT} 7<&- 9<&- &&
    is_restored
  if [ $? = 0 ]; then outcome=undone; else outcome=failed; fi
  mv "$folder/firing" "$folder/$outcome"
}
# A daemon that the rollback starts may hold the output open for ever, so this does not wait for the pipeline.
finish() {
  while [ -e "$folder/firing" ]; do answer_sudo; sleep 0.2 || sleep 1; done
  if [ -e "$folder/failed" ]; then sleep 1; else rm -rf "$folder"; fi
  kill -9 $$
}
true >>"$output" || output=/dev/null
run_rollback | (exec tail -c ${KEPT_OUTPUT_BYTES} >"$output") | finish`;

/**
 * The change is a job that wrote its name into `job`. If it never began, there is nothing to roll back. Stopping it
 * may need sudo, so that runs as the first part of the rollback.
 */
function forScript(usesSudo: boolean): { before: string; stop: string } {
  const findScript = `eval "$NOCTURNE_PRELUDE"\nname=$NOCTURNE_STOP${COMMON}\n${FIND_LEADERS}`;
  return {
    before: 'is_restored() { true; }',
    stop: `
read -r job _ <&7
[ "$job" ] || { rm -rf "$folder"; exit; }
export NOCTURNE_STOP="$job" NOCTURNE_PRELUDE="$prelude"
stop=${shellQuoted(stopCommand({ findScript, usedSudo: usesSudo }))}
rollback="$stop >/dev/null 2>&1
unset NOCTURNE_STOP NOCTURNE_PRELUDE
$rollback"`,
  };
}

/** A line that the lock-out held up could still reach its session after the rollback, so those sessions end first. */
function forCommandLine(program: string, showRunning: string): { before: string; stop: string } {
  return {
    before: `
checksum() { text=$(${showRunning}) && printf %s "$text" | sha256sum; }
before=$(checksum) || exit
is_restored() { [ "$(checksum)" = "$before" ]; }
started_at() { read -r line <"$1/stat" && set -- \${line##*) } && started=\${20}; }
started_at /proc/$$
armed_at=$started`,
    stop: `
for process in /proc/[0-9]*; do
  [ -O $process ] && read -r comm <$process/comm && [ "$comm" = ${program} ] || continue
  case $(readlink $process/fd/0) in /dev/pts/*) started_at $process && [ $started -ge $armed_at ] && kill -9 \${process#/proc/} ;; esac
done
if is_restored; then rm -rf "$folder"; exit; fi`,
  };
}

export function timerProcess(usesSudo: boolean, cli?: { program: string; showRunning: string }): string {
  const { before, stop } = cli ? forCommandLine(cli.program, cli.showRunning) : forScript(usesSudo);
  return [START, before, WAIT, stop, ROLL_BACK].join('\n');
}
