/**
 * Ends the other command on the same connection, with everything that it started, and succeeds once
 * they are gone. Closing a channel signals nothing, and OpenSSH ignores signal requests for root.
 *
 * sshd and dropbear fork for each connection and give each command a session of its own, so the command
 * is this shell's sibling. Under any other parent the siblings may be other people's, and are left alone.
 * sudo passes TERM on to its child. It cannot pass on KILL, which would only orphan the child.
 */
export const STOP_SCRIPT = `
case $(cat /proc/$PPID/comm) in sshd*|dropbear*) ;; *) exit 1 ;; esac
processes() {
  for file in /proc/[0-9]*/stat; do
    read -r line 2>/dev/null <"$file" || continue
    set -- \${line##*) }
    [ "$1" = Z ] || echo "\${line%% *} $2 $4"
  done
}
leaders=$(processes | while read -r pid parent session; do
  [ "$parent" = $PPID ] && [ "$pid" != $$ ] && printf ' %s ' "$pid"
done)
members() {
  processes | while read -r pid parent session; do
    case $leaders in *" $pid "*|*" $session "*) echo "$pid" ;; esac
  done
}
for signal in TERM KILL; do
  kill -s $signal $(members) 2>/dev/null
  for pause in 0.02 0.1 0.4 1; do
    [ -z "$(members)" ] && exit 0
    sleep $pause
  done
done
exit 1`;

/** Takes the script on stdin, which works whatever the login shell is. */
export const STOP_COMMAND = 'exec sh -s nocturne-stop';
