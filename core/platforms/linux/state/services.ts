import { rowsOf, type TextFields } from '../../shared/text';
import type { Daemon, Listener, Unit } from '../../types/host-state';

/** Clients get UDP ports from this one up. */
const FIRST_EPHEMERAL_PORT = 32_768;

export function parseListeners(text: string): Listener[] {
  const row =
    /^(?<protocol>tcp|udp) +\S+ +\d+ +\d+ +(?<address>\S+):(?<port>\d+) +\S+(?: +users:\(\("(?<process>[^"]*))?/;
  return rowsOf(text, row)
    .map(({ protocol, address = '', port, process }) => ({
      protocol: protocol as Listener['protocol'],
      address: address.replace(/[[\]]|%.*/g, ''),
      port: Number(port),
      process,
    }))
    .filter(({ protocol, port }) => protocol === 'tcp' || port < FIRST_EPHEMERAL_PORT)
    .filter(({ process, port }) => !(process?.startsWith('sshd') && port >= 6010 && port < 7000));
}

/** Logins, including the one that takes the snapshot, start units of their own. */
const PER_LOGIN = /^(?:user|user-runtime-dir|sshd?|systemd-coredump)@|^run-/;

export function parseUnits(text: string): Unit[] {
  return rowsOf(
    text,
    /^\W*(?<name>\w\S*\.\w+) +(?:loaded|masked|error|bad-setting) +(?<state>\S+) +(?<detail>\S+)/,
  )
    .map(({ name = '', state = '', detail = '' }) => ({ name, state, detail }))
    .filter(({ name }) => !PER_LOGIN.test(name));
}

const PROCESS = /^ *(?<pid>\d+) +(?<parent>\d+) +(?<state>\S+) +(?<terminal>\S+) +(?<user>\S+) +(?<name>.+)/;
const SHELL = /^(?:(?:ba|da|z|k)?sh|sleep|nsenter|sudo|timeout|vtysh|ps|\(.*\))$/;
const STARTS_JOBS = /^(?:sshd.*|dropbear|crond?|anacron|atd|kthreadd|.*udevd)$/;

/** The processes that stay: not those of the kernel, of a terminal, of a login or of a scheduled job. */
export function parseDaemons(text: string): Daemon[] {
  const processes = new Map(rowsOf(text, PROCESS).map((process) => [process.pid, process]));
  const isPassing = ({ parent }: TextFields, depth = 0): boolean => {
    const above = processes.get(parent);
    if (!above || parent === '1' || depth > 50) return false;
    // A shell that has no parent entered a container from outside.
    const isVisitor = above.parent === '0' && SHELL.test(above.name ?? '');
    return isVisitor || STARTS_JOBS.test(above.name ?? '') || isPassing(above, depth + 1);
  };

  const daemons = new Map<string, Daemon>();
  for (const process of processes.values()) {
    const { name = '', user = '', state = '', terminal } = process;
    if (terminal !== '?' || state.startsWith('Z') || SHELL.test(name) || name === 'kthreadd') continue;
    if (isPassing(process)) continue;
    const stopped = state.startsWith('T') || daemons.get(name)?.stopped;
    daemons.set(name, { name, user: daemons.get(name)?.user ?? user, stopped: stopped || undefined });
  }
  return [...daemons.values()];
}
