import { routeIdentity, type SshRoute } from '../routes';
import { mentionsSudo } from './sudo';

/** Identifies this check in `ps` and in the host's logs. */
export const PROBE_NAME = 'nocturne-login';
const REMEMBER_MS = 3_600_000;
/** Words and pipes, which every shell reads alike. It does not start with a variable or one of bash's own commands. */
const PLAIN = /^(?!\w+=|(?:command|type|ulimit|export|set|hash|time)\b)[\w ./:=,@+|-]+$/;
const POSIX_SHELL = /\/(?:a|ba|da|k|mk|z)?sh$/;

/** What an account on a Linux host needs from the commands that it is sent. */
export interface Login {
  /** `other` is a shell such as tcsh or fish. A `restricted` login does not run Nocturne's own scripts. */
  shell: 'posix' | 'other' | 'restricted';
  /** sudoers has `requiretty`. Undefined until a command uses sudo. */
  sudoNeedsTerminal?: boolean;
}

/** The command policy reads commands as bash does, so they must not be run by tcsh or fish. */
export const BASH_OR_SH = '"$(command -v bash || echo sh)"';

/** Text that sh, csh and fish all leave alone between single quotes. `printf %b` turns it back. */
export function encoded(text: string): string {
  return text
    .replace(/['\\!]/g, (character) => `\\0${character.charCodeAt(0).toString(8).padStart(3, '0')}`)
    .replaceAll('\n', '\\n');
}

/** The exec request that runs `command` in the account's own shell, or in bash where that is not a POSIX one. */
export function requestFor(login: Login | undefined, command: string): string {
  if (login?.shell !== 'other') return command;
  return `exec sh -c 'exec ${BASH_OR_SH} -c "$(printf %b "$0")"' '${encoded(command)}'`;
}

/** Runs the script that comes, encoded, as the first line of standard input. So neither `ps` nor a log shows it. */
export const RUN_FIRST_LINE = 'IFS= read -r script && eval "$(printf %b "$script")"';

export function scriptRunner(name: string): string {
  return `sh -c '${RUN_FIRST_LINE}' ${name}`;
}

export function isPlain(command: string): boolean {
  return PLAIN.test(command) && !mentionsSudo(command);
}

const known = new Map<string, { login: Login; until: number }>();

export function forgetLogin(route: SshRoute): void {
  known.delete(routeIdentity(route));
}

/** Asks the host at most once an hour. `ask` sends an exec request with its input, and returns the output. */
export async function findLogin(
  route: SshRoute,
  usesSudo: boolean,
  ask: (request: string, input: string) => Promise<string>,
): Promise<Login> {
  const { login: last, until = 0 } = known.get(routeIdentity(route)) ?? {};
  if (last && until > Date.now() && !(usesSudo && last.sudoNeedsTerminal === undefined)) return last;

  const script = [`echo "${PROBE_NAME} shell=$SHELL"`];
  // With -n and -l, sudo asks for no password and runs nothing.
  if (usesSudo) script.push('command -v script && LC_ALL=C sudo -n -l 2>&1');
  const output = await ask(`exec ${scriptRunner(PROBE_NAME)}`, `${encoded(script.join('\n'))}\n`);
  const login: Login = {
    shell: kindOf(new RegExp(`${PROBE_NAME} shell=(.*)`).exec(output)?.[1]),
    sudoNeedsTerminal: usesSudo ? output.includes('must have a tty') : undefined,
  };
  known.set(routeIdentity(route), { login, until: Date.now() + REMEMBER_MS });
  return login;
}

function kindOf(path: string | undefined): Login['shell'] {
  if (path === undefined) return 'restricted';
  return POSIX_SHELL.test(path) ? 'posix' : 'other';
}
