import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { shellQuoted } from '../../core/common/text';
import { ID_MAP, INNER_BOOT, type Keys, OUTER_BOOT, PATH, systemFiles, writeFiles } from './boot';

export const ENV = { PATH, LANG: 'C.UTF-8', HOME: '/root', VTYSH_HISTFILE: '/dev/null' };

export interface NodeOptions {
  /** What an SSH login runs in place of a shell, such as `vtysh`. */
  forceCommand?: string;
}

/** Detached, so that Ctrl-C reaches only the lab's own process, which then stops things in order. */
function start(program: string, args: string[]): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { env: ENV, cwd: '/', detached: true });
  // A child that has ended reports that by its exit.
  child.stdin.on('error', () => {});
  return child;
}

/** A Linux machine in namespaces, with its own files, processes and network. */
export class RealNode {
  /** The node's first process, as the machine numbers it. */
  pid = '';
  private init?: { input: NodeJS.WritableStream; exited: Promise<unknown> };
  private readonly server = createServer({ noDelay: true }, (socket) => this.serveSsh(socket));

  constructor(
    readonly name: string,
    private readonly keys: Keys & { privateKey: string },
    private readonly options: NodeOptions,
  ) {}

  /** The login, as Nocturne takes it, for the address 127.0.0.1. It does not depend on the node's network. */
  get ssh(): { port: number; username: string; privateKey: string } {
    const { port } = this.server.address() as AddressInfo;
    return { port, username: 'root', privateKey: this.keys.privateKey };
  }

  /** Starts the node as new, with no links and no services. Its login stays the same. */
  async boot(): Promise<void> {
    await this.halt();
    const child = start('unshare', ['--mount', 'sh', '-c', OUTER_BOOT, this.name, INNER_BOOT]);
    this.init = { input: child.stdin, exited: once(child, 'exit') };
    const errors = text(child.stderr);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const nextLine = async (): Promise<string> => {
      const { done, value } = await lines.next();
      if (done) throw new Error(`${this.name} did not start: ${await errors}`);
      return value;
    };
    this.pid = await nextLine();
    for (const map of ['uid_map', 'gid_map']) await writeFile(`/proc/${this.pid}/${map}`, ID_MAP);
    child.stdin.write('\n');
    await nextLine();
    const files = systemFiles(this.name, this.keys, this.options.forceCommand);
    await this.sh(`${writeFiles(files)}\nchmod 600 /etc/ssh/*_key`);
    if (!this.server.listening) await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  /** The arguments of `nsenter` that run a program in the node. */
  enter(...command: string[]): string[] {
    return ['--target', this.pid, '--user', '--net', '--mount', '--uts', '--ipc', '--pid', ...command];
  }

  /** Runs a script as the node's root, and fails if a line does. A daemon must not keep the output open. */
  async sh(script: string): Promise<string> {
    const child = start('nsenter', this.enter('sh', '-ec', 'umask 022; eval "$(cat)"'));
    child.stdin.end(script);
    const [output, errors, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ]);
    if (code !== 0) throw new Error(`A command failed on ${this.name}: ${errors}${output}`.trim());
    return output;
  }

  vtysh(...lines: string[]): Promise<string> {
    return this.sh(`vtysh ${lines.map((line) => `-c ${shellQuoted(line)}`).join(' ')}`);
  }

  /** Starts these FRR daemons and zebra, and loads and saves the configuration. */
  async startFrr(daemons: string[], configuration = ''): Promise<void> {
    await this.sh(`
      ${writeFiles({ '/etc/frr/vtysh.conf': 'service integrated-vtysh-config', '/etc/frr/frr.conf': configuration })}
      install -d -o frr -g frr /run/frr /var/log/frr
      chown -R frr:frr /etc/frr
      for daemon in zebra ${daemons.join(' ')}; do /usr/lib/frr/$daemon --daemon -P 0 >/dev/null 2>&1; done
      ${configuration && 'vtysh --boot; vtysh --writeconfig; rm -f /etc/frr/*.sav'}`);
  }

  async stop(): Promise<void> {
    this.server.close();
    await this.halt();
  }

  private async halt(): Promise<void> {
    this.init?.input.end();
    await this.init?.exited;
  }

  /** Each connection gets an sshd in the node. It is given pipes, so the node holds no socket of the machine. */
  private serveSsh(socket: Socket): void {
    const sshd = start('nsenter', this.enter('/usr/sbin/sshd', '-i'));
    sshd.stderr.resume();
    socket.on('error', () => {}).on('close', () => sshd.stdin.end());
    sshd.on('error', () => socket.destroy());
    sshd.stdout.on('error', () => socket.destroy());
    socket.pipe(sshd.stdin);
    sshd.stdout.pipe(socket);
  }
}
