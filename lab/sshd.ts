import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../embedded/ports';

const SSHD = '/usr/sbin/sshd';
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';
const isRoot = process.getuid?.() === 0;

/** Why no real OpenSSH server can run here, if none can. */
export const whyNoSshd = existsSync(SSHD) ? undefined : `${SSHD} is not installed`;

/** Why the server can serve only exec requests and tunnels here, if so. */
export const whyNoTerminals = isRoot ? undefined : 'sshd hands out terminals only as root';

/** Why `accounts` cannot be used here, if it cannot. */
export function whyNoAccounts(): string | undefined {
  if (whyNoSshd) return whyNoSshd;
  if (!isRoot) return 'only root can check passwords';
  if (spawnSync('sudo', ['-V']).status !== 0) return 'sudo is not installed';
  if (spawnSync('unshare', ['--mount', 'true']).status !== 0) return 'mount namespaces are not allowed';
  return undefined;
}

export interface TestAccount {
  username: string;
  password: string;
  /** The rest of the account's sudoers line, such as `ALL=(ALL) NOPASSWD: ALL`. */
  sudo?: string;
  /** bash unless given. */
  shell?: string;
  /** Settings of sudo for this account, such as `requiretty`. */
  sudoDefaults?: string;
}

export interface SshdOptions {
  /** A folder to put first on the PATH of remote commands. */
  path?: string;
  /** Lines of sshd_config. They win over the defaults. */
  config?: string[];
  /** Accounts that exist only for this server, in a mount namespace with its own /etc. */
  accounts?: TestAccount[];
  /** Shell commands to run in that namespace before the server starts, such as mounts. */
  prepare?: string;
  /** Serves the accounts with dropbear in place of OpenSSH. */
  dropbear?: boolean;
}

function generateKey(file: string) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file]);
  return file;
}

/** Makes a copy of /etc that has the accounts, and returns the shell commands that put it in place. */
function prepareAccounts(folder: string, accounts: TestAccount[]) {
  const etc = join(folder, 'etc');
  execFileSync('cp', ['-a', '/etc', etc]);
  const write = (file: string, lines: string[]) => {
    rmSync(join(etc, file), { force: true });
    writeFileSync(join(etc, file), `${lines.join('\n')}\n`, { mode: file === 'passwd' ? 0o644 : 0o440 });
  };
  const hash = (input: string) =>
    execFileSync('openssl', ['passwd', '-6', '-stdin'], { input }).toString().trim();
  write('passwd', [
    readFileSync('/etc/passwd', 'utf8').trim(),
    ...accounts.map(
      ({ username, shell = '/bin/bash' }, index) => `${username}:x:${61_000 + index}:65534::/:${shell}`,
    ),
  ]);
  write('shadow', [
    'root:*:20000::::::',
    ...accounts.map((it) => `${it.username}:${hash(it.password)}:20000::::::`),
  ]);
  write('sudoers', [
    'Defaults timestamp_timeout=0, !fqdn, !lecture, !syslog, use_pty',
    ...accounts.flatMap((it) => (it.sudoDefaults ? `Defaults:${it.username} ${it.sudoDefaults}` : [])),
    ...accounts.filter(({ sudo }) => sudo).map(({ username, sudo }) => `${username} ${sudo}`),
  ]);
  const pam = [
    'auth requisite pam_faillock.so preauth nodelay deny=99',
    'auth sufficient pam_unix.so nodelay',
    'auth [default=die] pam_faillock.so authfail nodelay deny=99',
    'account required pam_unix.so',
    'session required pam_permit.so',
  ];
  write('pam.d/sshd', pam);
  write('pam.d/sudo', pam);
  return `mount --bind ${etc} /etc && mount -t tmpfs -o mode=755 none /run && mkdir /run/sshd /run/faillock`;
}

/** A real OpenSSH server on loopback. The current user logs in with `privateKey`. */
export async function startSshd({
  path,
  config = [],
  accounts,
  prepare = 'true',
  dropbear,
}: SshdOptions = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-sshd-'));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const userKey = generateKey(join(folder, 'user-key'));
  const hostKey = generateKey(join(folder, 'host-key'));
  const configFile = join(folder, 'sshd_config');
  const defaults = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKey}`,
    `AuthorizedKeysFile ${userKey}.pub`,
    // A home of its own keeps the user's shell start-up files out of the test.
    `SetEnv "PATH=${path ? `${path}:` : ''}${SYSTEM_PATH}" HOME=${folder}`,
    `UsePAM ${accounts ? 'yes' : 'no'}`,
    `PasswordAuthentication ${accounts ? 'yes' : 'no'}`,
    'KbdInteractiveAuthentication no',
    'PermitUserRC no',
    'StrictModes no',
    'PidFile none',
    'MaxStartups 200',
  ];
  writeFileSync(configFile, `${[...config, ...defaults].join('\n')}\n`);

  const serve = dropbear
    ? `dropbearconvert openssh dropbear ${hostKey} ${hostKey}.db && exec /usr/sbin/dropbear -F -E -P /run/dropbear.pid -r ${hostKey}.db -p 127.0.0.1:${port}`
    : `exec ${SSHD} -D -e -f ${configFile}`;
  // As root, sshd wants this empty folder, which its service would have made.
  if (isRoot && !accounts) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  const server = accounts
    ? spawn('unshare', [
        '--mount',
        'sh',
        '-c',
        `${prepareAccounts(folder, accounts)} && ${prepare} && ${serve}`,
      ])
    : spawn('sh', ['-c', serve]);
  const exited = once(server, 'exit');
  let log = '';
  server.stderr.on('data', (chunk) => {
    log += chunk;
  });
  while (!/Server listening|Not backgrounding/.test(log) && server.exitCode === null) await sleep(20);
  if (server.exitCode !== null) throw new Error(`sshd did not start: ${log}`);

  return {
    port,
    username: userInfo().username,
    privateKey: readFileSync(userKey, 'utf8'),
    hostKeyFile: hostKey,
    /** The home of remote commands. It is removed on `stop`. */
    folder,
    log: () => log,
    /** The server's own view of the files, with its mounts. */
    root: `/proc/${server.pid}/root`,
    stop: async () => {
      server.kill();
      await exited;
      server.stderr.destroy();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
