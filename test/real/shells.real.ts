import { execFileSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { RunOptions } from '../../core/devices';
import { type SshdOptions, startSshd, type TestAccount } from '../../lab/sshd';
import { useEstate } from '../ssh/estate';
import { isRunning, jobsIn, startLink, untilExists } from '../ssh/jobs';
import { eventually } from '../support/eventually';

const estate = useEstate();
const password = `it's "a" $ecret \\ %s é!`;
const ALL = 'ALL=(ALL) ALL';
const OWN_DISKS = 'mount -t tmpfs -o size=8m none /var/tmp && mount -t tmpfs -o size=8m none /dev/shm';
const APPLETS = 'sh awk cat dd env find grep mkdir mkfifo mv rm sleep tail tr';
const BUSYBOX = `for applet in ${APPLETS}; do mount --bind /usr/bin/busybox /usr/bin/$applet; done`;

/** A server with one account, reached over a link that can be cut. */
function useHost(account: Omit<TestAccount, 'password'>, options: SshdOptions = {}) {
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  let link: Awaited<ReturnType<typeof startLink>>;
  let node: number;
  let files = 0;
  beforeAll(async () => {
    const prepare = `${OWN_DISKS} && ${options.prepare ?? 'true'}`;
    sshd = await startSshd({ ...options, prepare, accounts: [{ ...account, password }] });
    mkdirSync(join(sshd.folder, 'work'));
    execFileSync('chmod', ['777', join(sshd.folder, 'work')]);
    link = await startLink(sshd.port);
    node = await estate.addNode({ port: link.port, username: account.username, password });
  });
  afterAll(async () => {
    link.close();
    await sshd.stop();
  });

  function start(command: string, more: Partial<RunOptions> = {}) {
    const seen = { job: undefined as string | undefined, output: () => '' };
    const result = estate.run(node, command, {
      beforeSend: async (job) => {
        seen.job = job;
      },
      onStart: (output) => {
        seen.output = output;
      },
      ...more,
    });
    return { result, seen, printed: (pattern: RegExp) => eventually(() => pattern.exec(seen.output())) };
  }

  return {
    start,
    write: (command: string, more?: Partial<RunOptions>) => start(command, more).result,
    read: (command: string, more?: Partial<RunOptions>) => estate.run(node, command, more),
    check: () => estate.check(node),
    link: () => link,
    newFile: () => join(sshd.folder, 'work', String(++files)),
    path: (path: string) => sshd.root + path,
  };
}

describe.each<[string, Omit<TestAccount, 'password'>, SshdOptions]>([
  ['OpenSSH with bash', { username: 'bash' }, {}],
  ['OpenSSH with tcsh', { username: 'tcsh', shell: '/usr/bin/tcsh' }, {}],
  [
    'OpenSSH with fish',
    { username: 'fish', shell: '/usr/bin/fish' },
    { prepare: 'mount -t tmpfs none /mnt', config: ['SetEnv HOME=/mnt'] },
  ],
  ['OpenSSH with requiretty', { username: 'tty', sudoDefaults: 'requiretty' }, {}],
  ['dropbear with BusyBox', { username: 'box', shell: '/bin/sh' }, { dropbear: true, prepare: BUSYBOX }],
])('%s', (_, account, options) => {
  const host = useHost({ ...account, sudo: ALL }, options);

  test('passes the check of a node', async () => {
    expect(await host.check()).toEqual({ login: true, privileged: true, platform: 'linux' });
  });

  test.each([
    ['uname -s', 'Linux\n'],
    ['uname -s 2>/dev/null', 'Linux\n'],
    [String.raw`a='x\\y!z'; printf '%s\n' "$a" 'it'\''s é' "$(echo in)"${'\n'}cat`, "x\\\\y!z\nit's é\nin\n"],
    ['sudo whoami', 'root\n'],
    [`echo 'a  b' | sudo cat | sudo tr 'a b' 'A_B'`, 'A__B\n'],
  ])('runs %j as a read and as a write', async (command, output) => {
    expect(await host.read(command)).toEqual({ ok: true, exitCode: 0, truncated: false, output });
    expect(await host.write(command)).toEqual({ ok: true, exitCode: 0, truncated: false, output });
    expect(jobsIn(host.path('/var/tmp'))).toEqual([]);
  });

  test.each(['read', 'write'] as const)('a cancel stops a %s, and what it runs as root', async (kind) => {
    const file = host.newFile();
    const cancel = new AbortController();
    const running = host[kind](`sudo sh -c 'trap "" TERM; sleep 60 & echo $! >${file}; wait'`, {
      signal: cancel.signal,
    });
    const pid = await eventually(() => readFileSync(file, 'utf8').trim());
    cancel.abort();
    if (kind === 'read') await expect(running).rejects.toThrow('It was stopped');
    else expect(await running).toMatchObject({ ok: false, cancelled: true });
    expect(isRunning(pid)).toBe(false);
    expect(jobsIn(host.path('/var/tmp'))).toEqual([]);
  });

  test('a write outlives its connection, and a later sudo gets its password over the next one', async () => {
    const [go, reached] = [host.newFile(), host.newFile()];
    const write = host.start(`sudo echo one; ${untilExists(go)}; echo two >>${reached}; sudo whoami; exit 7`);
    await write.printed(/one/);
    host.link().cut();
    writeFileSync(go, '');
    const folder = host.path(`/var/tmp/.nocturne-job-${write.seen.job}`);
    await eventually(() => readdirSync(folder).some((name) => name.startsWith('ask-')));
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    for (const name of ['copy', 'output', 'state'])
      expect(readFileSync(join(folder, name), 'utf8')).not.toContain('$ecret');
    expect(execFileSync('ps', ['-ww', '-u', '61000', '-o', 'args', 'e']).toString()).not.toContain('$ecret');

    host.link().mend();
    expect(await write.result).toEqual({ ok: false, exitCode: 7, truncated: false, output: 'one\nroot\n' });
    expect(readFileSync(reached, 'utf8')).toBe('two\n');
    expect(existsSync(folder)).toBe(false);
  });

  test('a write runs on past the limit of its output, which the host does not keep', async () => {
    const go = host.newFile();
    const write = host.start(`yes line | head -n 3000000; touch ${go}.printed; ${untilExists(go)}`, {
      maxBytes: 5000,
    });
    await eventually(() => existsSync(`${go}.printed`));
    expect(statSync(host.path(`/var/tmp/.nocturne-job-${write.seen.job}/output`)).size).toBe(5120);
    writeFileSync(go, '');
    expect(await write.result).toEqual({
      ok: true,
      exitCode: 0,
      truncated: true,
      output: 'line\n'.repeat(1000),
    });
  });

  test('an endless read is stopped, with what its pipeline had held back', async () => {
    const file = host.newFile();
    writeFileSync(file, 'wanted\nother\n');
    const result = await host.read(`sudo tail -f ${file} | grep wanted`);
    expect(result).toMatchObject({ ok: true, stopped: true, output: expect.stringMatching(/^wanted\n/) });
  });
});

describe('ping with no count', () => {
  const host = useHost({ username: 'pinger', sudo: ALL });

  test('is stopped, and still prints its summary', async () => {
    const result = await host.read('sudo busybox ping 127.0.0.1');
    expect(result).toMatchObject({
      ok: true,
      stopped: true,
      output: expect.stringContaining('packets transmitted'),
    });
  });
});

describe('sudoers that allows only named commands', () => {
  const host = useHost({ username: 'named', sudo: 'ALL=(root) /usr/bin/id, NOPASSWD: /usr/bin/whoami' });

  test('runs those, and refuses others', async () => {
    const { output, exitCode } = await host.write('sudo id -u; sudo whoami; sudo uname');
    expect([output, exitCode]).toEqual([
      expect.stringMatching(/^0\nroot\nSorry, user named is not allowed/),
      1,
    ]);
  });
});

describe('a restricted login', () => {
  const host = useHost({ username: 'held', shell: '/bin/rbash' });

  test('gets a write as it is, with its restrictions and no timeout', async () => {
    const write = host.start('sleep 1; cd /tmp', { timeoutMs: 100 });
    expect(await write.result).toMatchObject({ exitCode: 1, output: expect.stringContaining('restricted') });
    expect(write.seen.job).toBeUndefined();
  });
});

describe('full disks', () => {
  const host = useHost({ username: 'full', sudo: ALL });
  const fill = (folder: string) => `cat /dev/zero >${folder}/filler 2>/dev/null`;

  test('a write that fills the disk runs to its end, and its exit status is kept', async () => {
    const { output, ...rest } = await host.write(`${fill('/var/tmp')}; seq 100000; sudo sh -c 'exit 5'`);
    expect(rest).toEqual({ ok: false, exitCode: 5, truncated: true });
  });

  test('the next write keeps its folder elsewhere, and can free the disk', async () => {
    const { output } = await host.write('sudo rm /var/tmp/filler; echo "$NOCTURNE_JOB"');
    expect(output).toMatch(/^\/tmp\/\.nocturne-job-/);
  });

  test('a write that removes its own folder is still followed to its end', async () => {
    const result = await host.write('echo before; find /var/tmp -mindepth 1 -delete; sudo echo after');
    expect(result).toMatchObject({ ok: true, output: 'before\nafter\n' });
  });

  test('a folder that nobody collected for a week is removed', async () => {
    const [old, recent] = ['old', 'recent'].map((name) => host.path(`/var/tmp/.nocturne-job-${name}`)) as [
      string,
      string,
    ];
    await host.write('mkdir /var/tmp/.nocturne-job-old /var/tmp/.nocturne-job-recent');
    utimesSync(old, 0, Date.now() / 1000 - 8 * 86_400);
    await host.write('true');
    expect([old, recent].map(existsSync)).toEqual([false, true]);
  });
});

describe('no place for a folder', () => {
  const readOnly =
    'for place in /var/tmp /tmp /dev/shm; do mount --bind $place $place && mount -o remount,bind,ro $place; done';
  const host = useHost({ username: 'nowhere', sudo: ALL }, { prepare: readOnly });

  test('the write runs once, on its connection', async () => {
    const { output } = await host.write(
      'sudo sh -c "echo once >>/run/count"; cat /run/count; echo "[$NOCTURNE_JOB]"',
    );
    expect(output).toBe('once\n[]\n');
  });
});
