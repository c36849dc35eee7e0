import { DISK_BYTES, GIB, type Machine } from '../machine';
import { Exit, human, type Program, parse, printed, stamp, table, USER } from '../program';

const MIB = 1024 ** 2;
const MEMORY_BYTES = 4 * GIB;
const CACHE_BYTES = 1400 * MIB;

function uptime({ bootedAt }: Machine): string {
  const now = new Date();
  const days = Math.floor((now.getTime() - bootedAt.getTime()) / 86_400_000);
  return ` ${stamp(now).slice(-8)} up ${days} days,  1 user,  load average: 0.21, 0.34, 0.29`;
}

const df: Program = ({ machine, args }) => {
  const options = parse(args);
  if (options.has('i')) {
    const heading = ['Filesystem', 'Inodes', 'IUsed', 'IFree', 'IUse%', 'Mounted on'];
    return printed(table([heading, ['/dev/vda1', 2_621_440, 183_501, 2_437_939, '7%', '/']]));
  }
  const used = Math.min(machine.usedBytes, DISK_BYTES);
  const sizes = [DISK_BYTES, used, DISK_BYTES - used].map((bytes) =>
    options.has('h') ? human(bytes) : Math.ceil(bytes / 1024),
  );
  const heading = [
    'Filesystem',
    options.has('h') ? 'Size' : '1K-blocks',
    'Used',
    'Avail',
    'Use%',
    'Mounted on',
  ];
  return printed(table([heading, ['/dev/vda1', ...sizes, `${Math.ceil((100 * used) / DISK_BYTES)}%`, '/']]));
};

const free: Program = ({ machine, args }) => {
  const options = parse(args);
  const used = machine.running.reduce((sum, { memoryMib }) => sum + memoryMib * MIB, 240 * MIB);
  const unit = options.has('m') ? MIB : 1024;
  const sizes = [MEMORY_BYTES, used, MEMORY_BYTES - used - CACHE_BYTES, CACHE_BYTES, MEMORY_BYTES - used];
  return printed(
    table([
      ['', 'total', 'used', 'free', 'buff/cache', 'available'],
      ['Mem:', ...sizes.map((bytes) => (options.has('h') ? human(bytes) : bytes / unit))],
      ['Swap:', 0, 0, 0],
    ]),
  );
};

function processes(machine: Machine): string[] {
  const rows = machine.running
    .toSorted((one, other) => other.memoryMib - one.memoryMib)
    .map(({ user, pid, memoryMib, since, command }) => {
      const share = ((100 * memoryMib * MIB) / MEMORY_BYTES).toFixed(1);
      return [user, pid, '0.1', share, memoryMib * 1024, 'Ss', stamp(since).slice(0, 6), command];
    });
  return table([['USER', 'PID', '%CPU', '%MEM', 'RSS', 'STAT', 'START', 'COMMAND'], ...rows]);
}

const ss: Program = ({ machine, root }) => {
  const rows = machine.running.flatMap(({ name, pid, ports }) => {
    const owner = root ? `users:(("${name}",pid=${pid},fd=6))` : '';
    return ports.map((port) => ['LISTEN', 0, 511, `0.0.0.0:${port}`, '0.0.0.0:*', owner]);
  });
  return printed(
    table([['State', 'Recv-Q', 'Send-Q', 'Local Address:Port', 'Peer Address:Port', 'Process'], ...rows]),
  );
};

const curl: Program = ({ machine, args }) => {
  const options = parse(args, {
    output: 'o',
    'write-out': 'w',
    'max-time': 'm',
    header: 'H',
    'connect-timeout': '',
  });
  const [target = ''] = options.operands;
  const url = URL.parse(target.includes('://') ? target : `http://${target}`);
  if (!url) throw new Exit('curl: (3) URL rejected', 3);
  if (!['localhost', '127.0.0.1', machine.name].includes(url.hostname)) {
    throw new Exit(`curl: (6) Could not resolve host: ${url.hostname}`, 6);
  }
  const writeOut = (code: string): string =>
    options.values('write-out').join('').replaceAll('%{http_code}', code).replaceAll('\\n', '\n');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  if (port !== '80' || machine.service('nginx').state !== 'active') {
    const complaint = `curl: (7) Failed to connect to ${url.hostname} port ${port}: Connection refused\n`;
    const silent = options.has('s', 'silent') && !options.has('S', 'show-error');
    return { stdout: writeOut('000'), stderr: silent ? '' : complaint, exitCode: 7 };
  }
  const page = machine.files.get(`/var/www/html${url.pathname.replace(/\/$/, '/index.html')}`);
  const status = page ? '200 OK' : '404 Not Found';
  if (!page && options.has('f', 'fail'))
    throw new Exit('curl: (22) The requested URL returned error: 404', 22);
  const head = options.has('I', 'head', 'i') ? `HTTP/1.1 ${status}\nServer: nginx/1.22.1\n\n` : '';
  const body = options.has('I', 'head') ? '' : (page?.text ?? `<h1>${status}</h1>\n`);
  return {
    stdout: (options.has('output') ? '' : head + body) + writeOut(status.slice(0, 3)),
    stderr: '',
    exitCode: 0,
  };
};

const nginx: Program = ({ args }) => {
  if (args[0] === '-v') return printed(['nginx version: nginx/1.22.1']);
  if (args[0] === '-t')
    return printed(['nginx: configuration file /etc/nginx/nginx.conf test is successful']);
  throw new Exit('nginx: only -t and -v are simulated in the lab');
};

export const system: Record<string, Program> = {
  curl,
  df,
  free,
  nginx,
  ss,
  netstat: ss,
  ps: ({ machine }) => printed(processes(machine)),
  top: ({ machine }) => printed([`top -${uptime(machine)}`, '', ...processes(machine)]),
  uptime: ({ machine }) => printed([uptime(machine)]),
  date: () => printed([new Date().toUTCString()]),
  hostname: ({ machine }) => printed([machine.name]),
  uname: ({ machine, args }) =>
    printed([args.includes('-a') ? `Linux ${machine.name} 6.1.0-26-amd64 x86_64 GNU/Linux` : 'Linux']),
  whoami: ({ root }) => printed([root ? 'root' : USER]),
  id: ({ args, root }) => {
    const [uid, name] = root ? ['0', 'root'] : ['1000', USER];
    return printed([args.includes('-u') ? uid : `uid=${uid}(${name}) gid=${uid}(${name})`]);
  },
  pgrep: ({ machine, args }) => {
    const matches = machine.running.filter(({ command }) => command.includes(args.at(-1) ?? ''));
    return printed(
      matches.map(({ pid }) => String(pid)),
      matches.length > 0 ? 0 : 1,
    );
  },
  echo: ({ args }) => printed([args.join(' ')]),
  sleep: () => printed([]),
  true: () => printed([]),
  false: () => printed([], 1),
};
