import { shellQuoted } from '../../common/text';
import { SUDO_WITH_TERMINAL } from './sudo';

/** Names the script in `ps` and in the host's logs. */
export const STOP_NAME = 'nocturne-stop';

/**
 * `members` lists the processes in `leaders`, and those in their sessions. Descendants are added too, because
 * dropbear gives a command no session of its own, and a sudo with a terminal begins a new one.
 */
const FUNCTIONS = `
server=$1 self=$2 elevate=$3 endless=$4
processes() {
  for file in /proc/[0-9]*/stat; do
    read -r line 2>/dev/null <"$file" || continue
    set -- \${line##*) }
    [ "$1" = Z ] || echo "\${line%% *} $2 $4"
  done
}
members() {
  processes | while read -r pid parent session; do
    case $leaders in *" $pid "*|*" $session "*) printf " %s " "$pid" ;; esac
  done
}
add_descendants() {
  all=$(processes) before=
  until [ "$leaders" = "$before" ]; do
    before=$leaders
    set -- $all
    while [ $# -ge 3 ]; do
      case $leaders in *" $1 "*) ;; *" $2 "*|*" $3 "*) leaders="$leaders $1 " ;; esac
      shift 3
    done
  done
}
await() {
  for pause; do
    [ -z "$(members)" ] && exit 0
    sleep $pause
  done
}`;

/**
 * sshd and dropbear fork for each connection, so the command is a sibling of the shell that runs this.
 * Under any other parent the siblings may be other people's, and are left alone.
 */
const FIND_SIBLING = `
case $(cat /proc/$server/comm) in sshd*|dropbear*) ;; *) exit 1 ;; esac
leaders=$(processes | while read -r pid parent session; do
  [ "$parent" = $server ] && [ "$pid" != $self ] && printf " %s " "$pid"
done)`;

/** Interrupted alone, ping prints its summary, and the rest of a pipeline prints what it has held back. */
const INTERRUPT_ENDLESS = `
add_descendants
for pid in $(members); do
  case " $endless $elevate " in *" $(cat /proc/$pid/comm) "*) kill -s INT $pid ;; esac
done
await 0.02 0.1 0.4 0`;

/** sudo passes TERM on to its child alone. The rest of root's processes need sudo. */
const KILL = `
for signal in TERM KILL; do
  add_descendants
  kill -s $signal $(members)
  await 0.02 0.1 0
  [ "$elevate" ] && $elevate -l kill && $elevate kill -s $signal $(members)
  await 0.02 0.1 0.4 1 0
done
exit 1`;

export interface Stopping {
  /** Sets `leaders`. Without it, the other command on the same connection is stopped. */
  findScript?: string;
  /** The names of the programs in it that never end. */
  endless?: string[];
  usedSudo: boolean;
  sudoNeedsTerminal?: boolean;
}

/**
 * Ends a command with everything that it started, and succeeds once they are gone.
 * Closing a channel signals nothing, and OpenSSH ignores signal requests for root.
 */
export function stopCommand({ findScript, endless = [], usedSudo, sudoNeedsTerminal }: Stopping): string {
  const steps = [
    FUNCTIONS,
    findScript ?? FIND_SIBLING,
    sudoNeedsTerminal && SUDO_WITH_TERMINAL,
    endless.length > 0 && INTERRUPT_ENDLESS,
    KILL,
  ];
  const script = shellQuoted(steps.filter(Boolean).join('\n'));
  return `sh -c ${script} ${STOP_NAME} $PPID $$ '${usedSudo ? 'sudo' : ''}' '${endless.join(' ')}'`;
}
