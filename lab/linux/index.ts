import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { LabDevice } from '../ssh/device';
import { Machine, type Service } from './machine';
import { USER } from './program';
import { runScript } from './shell';

export interface LinuxHost extends Required<LabDevice> {
  name: string;
  /** The live state of `nginx`, `postgresql`, `ssh` or `cron`. */
  service(name: string): Readonly<Service>;
  /** The OOM killer ends nginx. `sudo systemctl restart nginx` mends it. */
  breakNginx(): void;
  /** /var/log/app/debug.log takes all free space, and no service starts until it is truncated or removed. */
  fillDisk(): void;
}

function serveTerminal(machine: Machine, stream: Duplex): void {
  const prompt = `${USER}@${machine.name}:~$ `;
  stream.write(prompt);
  createInterface({ input: stream }).on('line', (line) => {
    const { stdout, stderr } = runScript(machine, line);
    stream.write(`${line}\n${stdout}${stderr}${prompt}`.replaceAll('\n', '\r\n'));
  });
}

/** A small Debian web server. The login is an ordinary user whose sudo needs no password. */
export function createLinuxHost(name: string): LinuxHost {
  const machine = new Machine(name);
  return {
    name,
    exec: (command) => runScript(machine, command),
    attach: (stream) => serveTerminal(machine, stream),
    service: (unit) => machine.service(unit),
    breakNginx: () => machine.killForMemory(machine.service('nginx')),
    fillDisk: () => machine.fillDisk(),
  };
}
