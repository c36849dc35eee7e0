import {
  columns,
  configuring,
  confirm,
  differsFromRunning,
  editor,
  enter,
  findPort,
  inBgp,
  inInterface,
  LOCAL_AS,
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
  stopPaging,
  upOrDown,
} from '../parts';
import { commitWithTimer, revert, stopTimer } from '../timer';
import type { Command, Config, Dialect, Response, Session } from '../types';

const WRONG_PARAMETER = "Error: Wrong parameter found at '^' position.";

function candidate(session: Session): Config {
  session.candidate ??= structuredClone(running(session));
  return session.candidate;
}

const edit = editor(candidate, WRONG_PARAMETER);

function prompt(session: Session): string {
  const { hostname } = running(session);
  if (!configuring(session)) return `<${hostname}>`;
  const mark = differsFromRunning(session, session.candidate) ? '*' : '~';
  return `[${mark}${hostname}${session.context && `-${session.context}`}]`;
}

function discard(session: Session): undefined {
  session.candidate = undefined;
}

function commit(session: Session): undefined {
  session.state.running = candidate(session);
  discard(session);
}

function leave(session: Session): Response {
  const exit = (): undefined => discard(session) ?? enter(session, 'exec');
  if (!differsFromRunning(session, session.candidate)) return exit();
  return {
    asks: 'Warning: Uncommitted configurations found. Commit them before exiting? [Y(yes)/N(no)/C(cancel)]:',
    input: 'line',
    answered(text): undefined {
      if (/^y/i.test(text)) commit(session);
      if (/^[yn]/i.test(text)) exit();
    },
  };
}

function quit(session: Session): Response {
  if (!configuring(session)) return logOut(session);
  return session.context ? enter(session, 'config') : leave(session);
}

function selectInterface(session: Session, typed: string): Response {
  const name = findPort(running(session), typed);
  return name ? enter(session, 'config', name) : WRONG_PARAMETER;
}

function configText(config: Config): string {
  const { address, remoteAs, shutdown } = config.bgpNeighbor;
  return lines(
    ['#', `sysname ${config.hostname}`, '#'],
    config.ntpServers.map((server) => `ntp unicast-server ${server}`),
    ['#', 'aaa', ' local-user admin password irreversible-cipher $1c$labSalt$madeUpHashMadeUpHash123$', '#'],
    ports(config).map(({ name, description, up }) =>
      lines(
        `interface ${name}`,
        description !== '' && ` description ${description}`,
        up ? ' undo shutdown' : ' shutdown',
        '#',
      ),
    ),
    `bgp ${LOCAL_AS}`,
    ` peer ${address} as-number ${remoteAs}`,
    shutdown && ` peer ${address} ignore`,
    ['#', 'snmp-agent community read cipher %^%#madeUpCipherText123%^%#', '#', 'return'],
  );
}

function interfaceTable(session: Session): string {
  return lines(
    '*down: administratively down',
    columns([28, 8], 'Interface', 'PHY', 'Protocol'),
    ports(running(session)).map(({ name, up }) => columns([28, 8], name, up ? 'up' : '*down', upOrDown(up))),
  );
}

function bgpPeers(session: Session): string {
  const { address, remoteAs, shutdown } = running(session).bgpNeighbor;
  return lines(
    ` Local AS number : ${LOCAL_AS}`,
    columns([18, 2, 8], '  Peer', 'V', 'AS', 'State'),
    columns([18, 2, 8], `  ${address}`, 4, remoteAs, shutdown ? 'Idle(Admin)' : 'Established'),
  );
}

function endTrial(syntax: string, end: (session: Session) => Response): Command {
  return {
    syntax,
    when: configuring,
    run: (s, name) => (s.state.timer?.name === name ? end(s) : 'Error: The persist ID does not exist.'),
  };
}

const TRIAL: Command[] = [
  {
    syntax: 'commit trial <seconds> persist <name>',
    when: configuring,
    run(s, seconds, name): Response {
      if (s.state.timer) return 'Error: The system is in trial configuration mode.';
      commitWithTimer(s, name, Number(seconds) / 60);
      return 'Info: The system enters the trial configuration mode.';
    },
  },
  endTrial('commit persist <name>', ({ state }) => void stopTimer(state)),
  endTrial('abort trial persist <name>', ({ state }) =>
    confirm(
      'Warning: The trial configuration will be rolled back. Continue? [Y/N]:',
      () => void revert(state),
    ),
  ),
  {
    syntax: 'display configuration trial status',
    run: ({ state }) => `Trial status: ${state.timer ? 'ACTIVE' : 'INACTIVE'}`,
  },
];

/** The two-stage kind (VRP8), where changes wait for `commit`. */
export const vrp: Dialect = {
  interfaces: ['GE1/0/1', 'GE1/0/2', 'GE1/0/3', 'GE1/0/4'],
  greeting: '\nInfo: The max number of VTY users is 5, the number of current VTY users online is 1.',
  prompt,
  pager: { text: '  ---- More ----', erase: `\x1b[16D${' '.repeat(16)}\x1b[16D` },
  filters: { include: 'include', exclude: 'exclude', begin: 'begin', 'no-more': 'no-more' },
  invalid: (caret) => `${caret}\nError: Unrecognized command found at '^' position.`,
  ambiguous: "Error: Ambiguous command found at '^' position.",
  incomplete: "Error: Incomplete command found at '^' position.",
  logLine: (subject, name, up) =>
    subject === 'link'
      ? `Mar  1 2026 03:02:11 %%01IFNET/4/LINK_STATE(l):The interface ${name} is ${upOrDown(up)}.`
      : `Mar  1 2026 03:02:14 %%01BGP/3/STATE_CHG_UPDOWN(l):Peer ${name} changed to ${up ? 'ESTABLISHED' : 'IDLE'}.`,
  commands: [
    {
      syntax: 'screen-length <n> temporary',
      when: operating,
      run: (s) =>
        stopPaging(
          s,
          'Error: You do not have permission to run the command.',
          'Info: The configuration takes effect on the current user terminal interface only.',
        ),
    },
    {
      syntax: 'display version',
      run: () =>
        lines('Huawei Versatile Routing Platform Software', 'VRP (R) software, Version 8.191 (CE6800)'),
    },
    { syntax: 'display current-configuration', run: (s) => configText(running(s)) },
    { syntax: 'display saved-configuration', run: (s) => configText(s.state.saved) },
    ...TRIAL,
    { syntax: 'display interface brief', run: interfaceTable },
    { syntax: 'display bgp peer', run: bgpPeers },
    { syntax: 'display logbuffer', run: (s) => lines(s.state.log) },
    {
      syntax: 'save',
      when: operating,
      run: (s) =>
        confirm('Warning: The current configuration will be written to the device. Continue? [Y/N]:', () =>
          save(s, 'Info: Save the configuration successfully.'),
        ),
    },
    {
      syntax: 'reboot',
      when: operating,
      run: (s) => confirm('System will reboot! Continue? [Y/N] :', () => reload(s)),
    },
    {
      syntax: 'system-view',
      when: operating,
      run: (s) => enter(s, 'config') ?? 'Enter system view, return user view with return command.',
    },
    { syntax: 'quit', run: quit },
    { syntax: 'return', when: configuring, run: leave },
    { syntax: 'commit', when: configuring, run: commit },
    { syntax: 'clear configuration candidate', when: configuring, run: discard },
    { syntax: 'interface <name...>', when: configuring, run: selectInterface },
    { syntax: `bgp ${LOCAL_AS}`, when: configuring, run: (s) => enter(s, 'config', 'bgp') },
    edit('sysname <name>', rename, configuring),
    edit('ntp unicast-server <address>', (c, address) => setNtp(c, address, true), configuring),
    edit('undo ntp unicast-server <address>', (c, address) => setNtp(c, address, false), configuring),
    edit('shutdown', (c, _, s) => setPort(c, s.context, { up: false }), inInterface),
    edit('undo shutdown', (c, _, s) => setPort(c, s.context, { up: true }), inInterface),
    edit('description <text...>', (c, description, s) => setPort(c, s.context, { description }), inInterface),
    edit('peer <address> ignore', (c, address) => setNeighbor(c, address, true), inBgp),
    edit('undo peer <address> ignore', (c, address) => setNeighbor(c, address, false), inBgp),
  ],
};
