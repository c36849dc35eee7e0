import {
  columns,
  configuring,
  confirm,
  deleteFile,
  differsFromRunning,
  editor,
  enter,
  lines,
  logOut,
  operating,
  ports,
  reload,
  rename,
  running,
  save,
  setNeighbor,
  setNtp,
  setPort,
  setSsh,
  showNeighbours,
  stopPaging,
  upOrDown,
} from '../parts';
import { startTimer, stopTimer } from '../timer';
import type { Config, Dialect, Response, Session } from '../types';

function candidate({ state }: Session): Config {
  state.candidate ??= structuredClone(state.running);
  return state.candidate;
}

const edit = editor(candidate, 'error: statement not found');
const NEIGHBOR = 'protocols bgp group transit neighbor';

/** Each statement as its path; the last part is the leaf. */
function statements(config: Config): string[][] {
  const { address, remoteAs, shutdown } = config.bgpNeighbor;
  const neighbor = ['protocols', 'bgp', 'group transit', `neighbor ${address}`];
  return [
    ['system', `host-name ${config.hostname}`],
    ['system', 'root-authentication', 'encrypted-password "$6$labSalt$madeUpHashMadeUpHashMadeUpHash123"'],
    ...(config.sshOff ? [] : [['system', 'services', 'ssh']]),
    ...config.ntpServers.map((server) => ['system', 'ntp', `server ${server}`]),
    ...ports(config).flatMap(({ name, description, up }) => [
      ...(description ? [['interfaces', name, `description "${description}"`]] : []),
      ...(up ? [] : [['interfaces', name, 'disable']]),
      ['interfaces', name, 'unit 0'],
    ]),
    ['snmp', 'community lab-community-7Kd2'],
    [...neighbor, 'authentication-key "$9$madeUpKeyMadeUpKey"'],
    [...neighbor, `peer-as ${remoteAs}`],
    ...(shutdown ? [[...neighbor, 'shutdown']] : []),
  ];
}

function asBraces(paths: string[][], indent = ''): string[] {
  return [...new Set(paths.map(([first]) => first))].flatMap((name) => {
    const inner = paths.filter((path) => path[0] === name && path.length > 1).map((path) => path.slice(1));
    if (inner.length === 0) return [`${indent}${name};`];
    return [`${indent}${name} {`, ...asBraces(inner, `${indent}    `), `${indent}}`];
  });
}

function asSet(config: Config): string[] {
  return statements(config).map((path) => `set ${path.join(' ')}`);
}

function compare(session: Session): string {
  const only = (sign: string, config: Config, other: Config): string[] =>
    statements(config)
      .filter((path) => !asSet(other).includes(`set ${path.join(' ')}`))
      .map((path) => `[edit ${path.slice(0, -1).join(' ')}]\n${sign}  ${path.at(-1)};`);
  return lines(
    only('-', running(session), candidate(session)),
    only('+', candidate(session), running(session)),
  );
}

function configure(session: Session, exclusive = false): string {
  const dirty = differsFromRunning(session, session.state.candidate);
  session.exclusive = exclusive && !dirty;
  enter(session, 'config');
  return lines(
    'Entering configuration mode',
    dirty && 'The configuration has been changed but not committed',
  );
}

/** Any later commit confirms one that is waiting for it. */
function commit(session: Session): string {
  stopTimer(session.state);
  return activate(session);
}

function commitConfirmed(session: Session, minutes: string): string {
  const { state } = session;
  // The device's own rollback is a commit too, so `rollback 1` after it brings the change back.
  const committed = structuredClone(candidate(session));
  startTimer(session, Number(minutes), () => {
    Object.assign(state, {
      previous: committed,
      candidate: undefined,
      saved: structuredClone(state.running),
    });
  });
  return lines(
    `commit confirmed will be automatically rolled back in ${minutes} minutes unless confirmed`,
    activate(session),
  );
}

function commitHistory({ state: { timer } }: Session): string {
  const latest = '0   2026-03-01 03:02:11 UTC by admin via cli';
  // Newer releases add a line that says "rollback pending". This is the older form, which is harder to read.
  return timer ? `${latest} commit confirmed, rollback in ${timer.minutes}mins` : latest;
}

function loadPrevious({ state }: Session): string {
  state.candidate = structuredClone(state.previous ?? state.running);
  return 'load complete';
}

function activate(session: Session): string {
  session.state.previous = session.state.running;
  session.state.running = candidate(session);
  session.state.candidate = undefined;
  return save(session, 'commit complete');
}

function rollBack({ state }: Session): string {
  state.candidate = undefined;
  return 'load complete';
}

function leave(session: Session): Response {
  const exit = (): string => {
    session.exclusive = false;
    return enter(session, 'exec') ?? 'Exiting configuration mode';
  };
  if (!differsFromRunning(session, session.state.candidate)) {
    rollBack(session);
    return exit();
  }
  const warning = 'The configuration has been changed but not committed';
  return confirm(`${warning}\nExit with uncommitted changes? [yes,no] (yes) `, exit);
}

function bgpSummary(session: Session): string {
  const { address, remoteAs, shutdown } = running(session).bgpNeighbor;
  return lines(
    `Groups: 1 Peers: 1 Down peers: ${shutdown ? 1 : 0}`,
    columns([18, 8, 12], 'Peer', 'AS', 'Last Up/Dwn', 'State'),
    columns([18, 8, 12], address, remoteAs, '14:09', shutdown ? 'Idle' : 'Establ'),
  );
}

function interfaceTable(session: Session): string {
  return lines(
    columns([24, 6], 'Interface', 'Admin', 'Link'),
    ports(running(session)).map(({ name, up }) => columns([24, 6], name, upOrDown(up), upOrDown(up))),
  );
}

export const junos: Dialect = {
  interfaces: ['ge-0/0/0', 'ge-0/0/1', 'ge-0/0/2', 'ge-0/0/3'],
  greeting: '--- JUNOS 21.4R3.15 built 2022-09-01 10:00:00 UTC',
  prompt(session) {
    const who = `${session.options.username ?? 'admin'}@${running(session).hostname}`;
    const { timer } = session.state;
    const note = timer ? `\n# commit confirmed will be rolled back in ${timer.minutes} minutes` : '';
    return note + (configuring(session) ? `\n{master:0}[edit]\n${who}# ` : `\n{master:0}\n${who}> `);
  },
  afterEcho: () => ' \r\n',
  pager: { text: '---(more)---', erase: `\r${' '.repeat(40)}\r` },
  filters: { match: 'include', except: 'exclude', find: 'begin', 'no-more': 'no-more' },
  invalid: (caret) => `${caret}\nsyntax error.`,
  logLine: (subject, name, up) =>
    subject === 'link'
      ? `Mar  1 03:02:11  mib2d[2101]: SNMP_TRAP_LINK_${upOrDown(up).toUpperCase()}: ifName ${name}`
      : `Mar  1 03:02:14  rpd[2144]: RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer ${name} changed state to ${up ? 'Established' : 'Idle'}`,
  commands: [
    {
      syntax: 'set cli screen-length <n>',
      when: operating,
      run: (s) => stopPaging(s, 'error: permission denied', 'Screen length set to 0'),
    },
    { syntax: 'set cli screen-width <n>', when: operating, run: (_, n) => `Screen width set to ${n}` },
    { syntax: 'set cli complete-on-space off', when: operating, run: () => 'Disabling complete-on-space' },
    {
      syntax: 'show version',
      when: operating,
      run: (s) => lines(`Hostname: ${running(s).hostname}`, 'Model: ex4300-24t', 'Junos: 21.4R3.15'),
    },
    { syntax: 'show configuration', when: operating, run: (s) => lines(asBraces(statements(running(s)))) },
    {
      syntax: 'show configuration | display omit',
      when: operating,
      run: (s) => lines(asBraces(statements(running(s)))),
    },
    { syntax: 'show configuration | display set', when: operating, run: (s) => lines(asSet(running(s))) },
    { syntax: 'show interfaces terse', when: operating, run: interfaceTable },
    showNeighbours('show lldp neighbors', ({ localPort, name, port }, chassis) => [
      columns([19, 20, 20, 19], localPort, '-', chassis, port) + name,
    ]),
    { syntax: 'show bgp summary', when: operating, run: bgpSummary },
    { syntax: 'show log messages', when: operating, run: (s) => lines(s.state.log) },
    {
      syntax: 'request system reboot',
      when: operating,
      run: (s) => confirm('Reboot the system ? [yes,no] (no) ', () => reload(s)),
    },
    {
      syntax: 'request system storage cleanup',
      when: operating,
      run: (s) => confirm('Delete these files ? [yes,no] (no) ', () => deleteFile(s, 'old.bin')),
    },
    { syntax: 'exit', run: (s) => (configuring(s) ? leave(s) : logOut(s)) },
    { syntax: 'configure', when: operating, run: (s) => configure(s) },
    { syntax: 'configure exclusive', when: operating, run: (s) => configure(s, true) },
    { syntax: 'show system commit', when: operating, run: commitHistory },
    { syntax: 'show system uptime', when: operating, run: () => 'Current time: 2026-03-01 03:02:40 UTC' },
    { syntax: 'top', when: configuring, run: () => undefined },
    { syntax: 'show | compare', when: configuring, run: compare },
    { syntax: 'commit', when: configuring, run: commit },
    { syntax: 'commit check', when: configuring, run: () => 'configuration check succeeds' },
    { syntax: 'commit and-quit', when: configuring, run: (s) => `${commit(s)}\n${leave(s)}` },
    { syntax: 'commit confirmed <minutes>', when: configuring, run: commitConfirmed },
    { syntax: 'rollback 1', when: configuring, run: loadPrevious },
    { syntax: 'rollback 0', when: configuring, run: rollBack },
    { syntax: 'exit configuration-mode', when: configuring, run: leave },
    edit('set system host-name <name>', rename, configuring),
    edit('set system services ssh', (c) => setSsh(c, true), configuring),
    edit('delete system services ssh', (c) => setSsh(c, false), configuring),
    edit('set system ntp server <address>', (c, address) => setNtp(c, address, true), configuring),
    edit('delete system ntp server <address>', (c, address) => setNtp(c, address, false), configuring),
    edit('set interfaces <name> disable', (c, name) => setPort(c, name, { up: false }), configuring),
    edit('delete interfaces <name> disable', (c, name) => setPort(c, name, { up: true }), configuring),
    edit(
      'set interfaces <name> description <text...>',
      (c, name, _, description) => setPort(c, name, { description }),
      configuring,
    ),
    edit(`set ${NEIGHBOR} <address> shutdown`, (c, address) => setNeighbor(c, address, true), configuring),
    edit(
      `delete ${NEIGHBOR} <address> shutdown`,
      (c, address) => setNeighbor(c, address, false),
      configuring,
    ),
  ],
};
