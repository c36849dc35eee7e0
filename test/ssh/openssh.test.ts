import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostTimer } from '../../core/devices/ssh/host-timer';
import { startSshd, whyNoAccounts, whyNoSshd, whyNoTerminals } from '../../lab/sshd';
import { eventually } from '../support/eventually';
import { useEstate } from './estate';
import { isRunning, jobsIn, startLink, untilExists } from './jobs';

const estate = useEstate();
const write = { beforeSend: async () => {} };

function describeUnless(reason: string | undefined, name: string, tests: () => void) {
  if (reason) describe.skip(`${name} (skipped: ${reason})`, tests);
  else describe(name, tests);
}

describeUnless(whyNoSshd, 'a real OpenSSH server', () => {
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  let login: object;
  let node: number;

  beforeAll(async () => {
    sshd = await startSshd();
    login = { port: sshd.port, username: sshd.username, privateKey: sshd.privateKey };
    node = await estate.addNode(login);
  });
  afterAll(() => sshd.stop());

  test('gives both streams and the exit code, and an empty stdin', async () => {
    const result = await estate.run(node, 'cat; echo out; echo err >&2; exit 3');
    expect(result).toMatchObject({ ok: false, exitCode: 3, truncated: false });
    expect(result.output.split('\n').sort()).toEqual(['', 'err', 'out']);
  });

  test('pins the fingerprint that ssh-keygen prints', async () => {
    await estate.run(node, 'true');
    const [pinned] = await estate.context().db.column`select fingerprint from host_keys`;
    expect(execFileSync('ssh-keygen', ['-lf', sshd.hostKeyFile]).toString()).toContain(` ${pinned} `);
  });

  test('takes a key with a passphrase', async () => {
    const file = join(sshd.folder, 'locked-key');
    writeFileSync(file, sshd.privateKey, { mode: 0o600 });
    execFileSync('ssh-keygen', ['-q', '-p', '-a', '1', '-N', 'open sesame', '-f', file]);
    const id = await estate.addNode({
      ...login,
      privateKey: readFileSync(file, 'utf8'),
      passphrase: 'open sesame',
    });
    expect(await estate.run(id, 'echo in')).toMatchObject({ output: 'in\n' });
  });

  test('replaces NUL and bytes that are not UTF-8, and keeps characters that span packets', async () => {
    const odd = await estate.run(node, String.raw`printf 'a\0b caf\351\r\n'`);
    expect(odd.output).toBe('a\uFFFDb caf\uFFFD\r\n');
    const long = await estate.run(node, `printf x; yes '🌙' | head -n 100000`);
    expect(long.output).toBe(`x${'🌙\n'.repeat(100_000)}`);
  });

  test('stops an endless read at the cap, between characters', async () => {
    expect(await estate.run(node, `yes '🌙'`, { maxBytes: 12 })).toEqual({
      ok: true,
      output: '🌙\n🌙\n',
      truncated: true,
    });
  });

  test('lets a write run to its end past the cap', async () => {
    const result = await estate.run(node, 'head -c 9000000 /dev/zero && touch ~/done', {
      ...write,
      maxBytes: 10,
    });
    expect(result).toMatchObject({ ok: true, exitCode: 0, truncated: true });
    expect(result.output).toBe('');
    expect(existsSync(join(sshd.folder, 'done'))).toBe(true);
  });

  test('a write outlasts its timeout and its connection, is started once, and leaves nothing behind', async () => {
    const link = await startLink(sshd.port);
    const id = await estate.addNode({ ...login, port: link.port });
    let [job, outputSoFar] = ['', () => ''];
    const running = estate.run(id, `echo x >>~/starts; echo one; ${untilExists('~/go')}; echo two; exit 3`, {
      timeoutMs: 1,
      beforeSend: async (name) => {
        job = `.nocturne-job-${name}`;
      },
      onStart: (output) => {
        outputSoFar = output;
      },
    });
    try {
      await eventually(() => outputSoFar() === 'one\n');
      expect(jobsIn('/var/tmp')).toContain(job);
      link.cut();
      writeFileSync(join(sshd.folder, 'go'), '');
      link.mend();
      expect(await running).toEqual({ ok: false, exitCode: 3, output: 'one\ntwo\n', truncated: false });
      expect(readFileSync(join(sshd.folder, 'starts'), 'utf8')).toBe('x\n');
      expect(jobsIn('/var/tmp')).not.toContain(job);
    } finally {
      link.close();
    }
  });

  test('a write can find its own words in no other process, and can be interrupted', async () => {
    expect(await estate.run(node, 'pgrep -f unheard-of-daemon', write)).toMatchObject({ exitCode: 1 });
    expect(await estate.run(node, `sh -c 'kill -INT $$'`, write)).toMatchObject({ exitCode: 130 });
  });

  test('no argument list or environment holds a write, or the rollback of its timer', async () => {
    const search = (file: string) =>
      `: petrel-Slate-64; grep -las 'petrel-Slat[e]-64' /proc/[0-9]*/cmdline /proc/[0-9]*/environ >~/${file}; true`;
    const timer = hostTimer({
      name: `test-${process.pid}`,
      seconds: 60,
      rollback: search('by-rollback'),
      usesSudo: false,
      keepsOutput: false,
    });
    const scripts = [
      `${search('by-arm')}\n${timer.arm}`,
      `${timer.beforeApply}\n${search('by-apply')}`,
      timer.fire,
    ];
    for (const script of scripts) expect(await estate.run(node, script, write)).toMatchObject({ ok: true });
    // The same search does find the words of a read, which travels as the request.
    await estate.run(node, search('by-read'));
    const found = (file: string) => readFileSync(join(sshd.folder, file), 'utf8');
    expect(['by-arm', 'by-apply', 'by-rollback'].map(found)).toEqual(['', '', '']);
    expect(found('by-read')).toContain('/cmdline');
  });

  test('collecting a job that the host does not have starts nothing', async () => {
    const { devices, signal } = estate.context();
    const collecting = devices.collect(node, { name: 'absent', command: 'touch ~/started' }, { signal });
    await expect(collecting).rejects.toThrow('The host has no record of it');
    expect(existsSync(join(sshd.folder, 'started'))).toBe(false);
  });

  test('reports a command that a signal ended as failed', async () => {
    expect(await estate.run(node, 'kill -9 $$')).toMatchObject({
      ok: false,
      output: expect.stringContaining('SIGKILL'),
    });
  });

  test('cancelling stops the command and its children, even those that ignore TERM, and no other', async () => {
    const pidIn = (name: string) => eventually(() => readFileSync(join(sshd.folder, name), 'utf8').trim());
    const [first, second] = [new AbortController(), new AbortController()];
    const doomed = estate.run(
      node,
      `timeout 99 sh -c 'trap "" TERM; echo $$ >~/doomed; sleep 99' | cat`,
      first,
    );
    const bystander = estate.run(node, 'echo $$ >~/bystander; sleep 99', second);
    const pids = [await pidIn('doomed'), await pidIn('bystander')];

    first.abort();
    await expect(doomed).rejects.toMatchObject({
      kind: 'cancelled',
      message: expect.stringContaining('was stopped'),
    });
    expect(pids.map(isRunning)).toEqual([false, true]);
    second.abort();
    await expect(bystander).rejects.toMatchObject({ kind: 'cancelled' });
  });

  test('a timeout stops the command, and the error carries what it printed', async () => {
    const error = await estate.run(node, 'echo $$; sleep 99', { timeoutMs: 1500 }).catch((thrown) => thrown);
    expect(error).toMatchObject({ kind: 'timeout', output: expect.stringMatching(/^\d+\n$/) });
    expect(isRunning(error.output.trim())).toBe(false);
  });

  test('offering only SHA-1 group exchange, it needs the legacy setting', async () => {
    const old = await startSshd({ config: ['KexAlgorithms diffie-hellman-group-exchange-sha1'] });
    try {
      const id = await estate.addNode({ port: old.port, username: old.username, privateKey: old.privateKey });
      await expect(estate.run(id, 'true')).rejects.toThrow('ssh.legacyAlgorithms');
      await estate.update(id, { ssh: { legacyAlgorithms: true } });
      expect(await estate.run(id, 'true')).toMatchObject({ ok: true });
    } finally {
      await old.stop();
    }
  });

  test('serves as a jump host', async () => {
    const { id } = await estate.addLabNode({ ssh: { jumpHostId: node } });
    expect(await estate.run(id, 'hostname')).toMatchObject({ output: 'web1\n' });
  });

  describeUnless(whyNoTerminals, 'at a terminal', () => {
    test('is recognised as Linux', async () => {
      const id = await estate.addNode(login, { platform: undefined });
      expect(await estate.check(id)).toMatchObject({ login: true, platform: 'linux' });
    });
  });
});

describeUnless(whyNoAccounts(), 'real passwords, PAM and sudo', () => {
  const password = `it's "a" $ecret \\ %s é`;
  let sshd: Awaited<ReturnType<typeof startSshd>>;
  let asked: number;
  const nodeFor = (username: string, more = {}) =>
    estate.addNode({ port: sshd.port, username, password, ...more });

  beforeAll(async () => {
    sshd = await startSshd({
      config: ['KbdInteractiveAuthentication yes', 'PasswordAuthentication no'],
      accounts: [
        { username: 'asked', password, sudo: 'ALL=(ALL) ALL' },
        { username: 'trusted', password, sudo: 'ALL=(ALL) NOPASSWD: ALL' },
        { username: 'mistaken', password, sudo: 'ALL=(ALL) ALL' },
        { username: 'writer', password, sudo: 'ALL=(ALL) ALL' },
        { username: 'rotated', password, sudo: 'ALL=(ALL) ALL' },
        { username: 'plain', password },
      ],
    });
    asked = await nodeFor('asked');
  });
  afterAll(() => sshd.stop());

  test.each([
    ['sudo whoami', 'root\n'],
    ['echo piped | sudo cat | sudo tr a-z A-Z | sudo cat', 'PIPED\n'],
    [`echo "$(sudo whoami)" 'it'\\''s' # sudo`, "root it's\n"],
    ['echo -un | xargs /usr/bin/sudo id 2>/dev/null', 'root\n'],
    ['sudo true\nsudo -u plain whoami', 'plain\n'],
    ['sudo cat; cat', ''],
  ])('gives sudo its password in %j', async (command, output) => {
    expect(await estate.run(asked, command)).toEqual({ ok: true, exitCode: 0, truncated: false, output });
  });

  test('keeps the exit code of a command under sudo', async () => {
    expect(await estate.run(asked, `sudo sh -c 'exit 7'`)).toMatchObject({ ok: false, exitCode: 7 });
  });

  test('the password is in no command line or environment', async () => {
    const { output } = await estate.run(asked, 'sudo ps -ww -s $$ -o args e; env');
    expect(output).toContain('SUDO_ASKPASS');
    expect(output).not.toContain('$ecret');
  });

  test('the password does not reach stdin when sudo does not ask', async () => {
    expect(await estate.run(await nodeFor('trusted'), 'sudo cat; cat; sudo whoami')).toMatchObject({
      output: 'root\n',
    });
  });

  test.each([
    ['mistaken', {}],
    ['writer', write],
  ])(
    'a wrong sudo password of %s is tried once, and not again by the next command',
    async (name, options) => {
      const id = await nodeFor(name, { enablePassword: 'stale' });
      const first = await estate.run(id, 'sudo whoami; sudo whoami', options);
      expect(first).toMatchObject({
        ok: false,
        output: expect.stringContaining('refused the stored password'),
      });
      expect(first.output.match(/try again/g)).toHaveLength(1);
      const second = await estate.run(id, 'sudo whoami', options);
      expect(second.output).toContain('was not given to sudo');
      expect(second.output).not.toContain('try again');
      const tally = await estate.run(id, `faillock --user ${name} | grep -c V$`);
      expect(tally.output).toBe('1\n');
    },
  );

  test.each([
    ['asked', ''],
    ['trusted', ''],
    ['asked', 'trap "" TERM;'],
  ])('cancelling stops what %s runs as root %s', async (username, trap) => {
    const file = join(sshd.folder, `pid-${username}-${trap.length}`);
    const cancel = new AbortController();
    const running = estate.run(
      await nodeFor(username),
      `sudo sh -c '${trap} sleep 20 & echo $! >${file}; wait'`,
      cancel,
    );
    const pid = await eventually(() => readFileSync(file, 'utf8').trim());
    cancel.abort();
    await expect(running).rejects.toThrow('It was stopped');
    expect(isRunning(pid)).toBe(false);
  });

  test('a wrong sudo password costs three refusals, however many nodes are asked at once', async () => {
    const nodes = await Promise.all(
      [1, 2, 3, 4, 5, 6].map(() => nodeFor('rotated', { enablePassword: 'stale' })),
    );
    const results = await Promise.all(nodes.map((id) => estate.run(id, 'sudo whoami')));
    expect(results.filter(({ output }) => output.includes('try again'))).toHaveLength(3);
    expect(
      results.filter(({ output }) => output.includes('sudo password of rotated is suspended')),
    ).toHaveLength(3);
    expect(await estate.run(nodes[0]!, 'whoami')).toMatchObject({ output: 'rotated\n' });
  });

  test('check tells who has sudo', async () => {
    expect(await estate.check(asked)).toEqual({ login: true, privileged: true, platform: 'linux' });
    expect(await estate.check(await nodeFor('plain'))).toMatchObject({ login: true, privileged: false });
  });

  test('a wrong password costs one attempt', async () => {
    await expect(estate.run(await nodeFor('plain', { password: 'stale' }), 'true')).rejects.toThrow(
      'refused the login',
    );
    expect(await estate.run(asked, 'sudo faillock --user plain | grep -c V$')).toMatchObject({
      output: '1\n',
    });
  });
});
