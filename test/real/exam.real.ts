import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type LabRequest, startLabModel } from '../../lab/model';
import { RealLab } from '../../lab/real';
import { eventually } from '../support/eventually';
import { CLI, finish, hang, resultsIn, ssh } from '../support/nocturne';

const SLOW_MS = 600_000;
const env = { PATH: process.env.PATH, HOME: process.env.HOME, XDG_CACHE_HOME: process.env.XDG_CACHE_HOME };
const folder = mkdtempSync(join(tmpdir(), 'nocturne-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function descendantsOf(ancestor: number): number[] {
  const parents = readdirSync('/proc')
    .filter(Number)
    .map((pid) => ({ pid: Number(pid), parent: parentOf(Number(pid)) }));
  const below = (pid: number): number[] =>
    parents.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(ancestor);
}

/** Undefined once the process has ended. */
function parentOf(pid: number): number | undefined {
  try {
    return Number(/\) [^Z] (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1]) || undefined;
  } catch {
    return undefined;
  }
}

test("a node has no route out, and sees none of the machine's files or processes", async () => {
  const lab = new RealLab();
  try {
    const node = await lab.addNode('lone');
    expect(await node.sh('ls /sys/class/net; ip route')).toBe('lo\n');
    expect(await node.sh(`ls -d ${folder} ${__filename} /home /etc/shadow 2>/dev/null || true`)).toBe('');
    expect(await node.sh('ps -eo comm=')).toBe('init\ncat\nsh\nps\n');
    expect(await node.sh('[ -w /usr/bin ] || [ -w /proc/sys/kernel/core_pattern ] || echo no')).toBe('no\n');
  } finally {
    await lab.stop();
  }
});

test.concurrent(
  'with no model, the checks find planted faults, and nothing in a healthy network',
  async () => {
    const kinds = 'bgp-wrong-remote-as,router-drops-port,healthy';
    // With this seed, only the BGP case has no earlier snapshot.
    const exam = [CLI, 'exam', '--no-model', '--json', '--seed', '4', '--kinds', kinds];
    const { totals } = JSON.parse((await promisify(execFile)(process.execPath, exam, { env })).stdout);
    expect(totals).toContainEqual(expect.objectContaining({ cases: 'Faulty', count: 2, right: 2 }));
    expect(totals).toContainEqual(
      expect.objectContaining({ cases: 'Healthy, unchanged', count: 1, right: 1 }),
    );
  },
  SLOW_MS,
);

test.concurrent(
  "a model's finding is scored, and nothing is left when the exam is killed",
  async () => {
    let answered = false;
    const model = await startLabModel((request: LabRequest) => {
      if (answered) return hang(request);
      const server = /served by (\w+)/.exec(request.messages[0]!.text)![1]!;
      const [listeners] = resultsIn(request);
      if (!listeners) return { calls: [ssh(server, 'ss -ltn')] };
      answered = true;
      const causes = listeners.includes(':80')
        ? []
        : [{ node: server, component: 'nginx', kind: 'service-down' }];
      return finish('nginx does not listen.', { causes, evidence: [] });
    });
    const config = join(folder, 'nocturne.conf');
    writeFileSync(config, model.configFor('chat'));
    const options = [
      '--plain',
      '--kinds',
      'web-server-crashed',
      '--cases',
      '2',
      '--config',
      config,
      '--transcripts',
      folder,
    ];
    const exam = spawn(process.execPath, [CLI, 'exam', ...options], { env });
    let output = '';
    for (const stream of [exam.stdout, exam.stderr]) stream.on('data', (chunk) => (output += chunk));
    try {
      await eventually(() => model.requests.length === 3 || exam.exitCode !== null, SLOW_MS);
      expect(output).toMatch(/1 {2}right {2}web-server-crashed on web\d.* \(2 model calls, \d+ tokens/);
      expect(readFileSync(join(folder, 'case-1.txt'), 'utf8')).toContain('ss -ltn');
      const [first] = model.requests;
      expect(first!.tools.sort()).toEqual([
        'execute-ssh-command',
        'finish-iteration',
        'load-skill',
        'read-output',
      ]);
      expect(JSON.stringify(first!.messages)).not.toMatch(/nginx|crashed|<data/);

      const processes = descendantsOf(exam.pid!);
      expect(processes.length).toBeGreaterThan(50);
      exam.kill('SIGKILL');
      await eventually(() => !processes.some(parentOf));
    } finally {
      exam.kill('SIGKILL');
      await model.close();
    }
  },
  SLOW_MS,
);
