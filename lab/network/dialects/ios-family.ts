import {
  columns,
  configuring,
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
  privileged,
  rename,
  running,
  save,
  setNeighbor,
  setNtp,
  setPort,
  setSsh,
  stopPaging,
  upOrDown,
} from '../parts';
import type { Command, Config, Dialect, Question, Response, Session } from '../types';

/** What IOS, NX-OS, EOS and FRR have in common, and the text in which each differs. */
export interface Flavour {
  version(config: Config): string;
  secrets: string[];
  commands: Command[];
}

const edit = editor(
  (session) => session.candidate ?? running(session),
  '% Specify remote-as or peer-group commands first',
);

const onVty = (session: Session): boolean => configuring(session) && session.context === 'vty';

export function prompt(session: Session): string {
  const { hostname } = running(session);
  if (!configuring(session)) return hostname + (privileged(session) ? '#' : '>');
  let mode = 'config';
  if (inInterface(session)) mode = 'config-if';
  else if (onVty(session)) mode = 'config-line';
  else if (session.context !== '') mode = 'config-router';
  if (session.named) mode = mode.replace('config', `config-s-${session.named.slice(0, 6)}`);
  return `${hostname.slice(0, 20)}(${mode})#`;
}

function configText(config: Config, secrets: string[]): string {
  const { address, remoteAs, shutdown } = config.bgpNeighbor;
  return lines(
    ['!', `hostname ${config.hostname}`, '!', ...secrets, '!'],
    ports(config).map(({ name, description, up }) =>
      lines(
        `interface ${name}`,
        description !== '' && ` description ${description}`,
        !up && ' shutdown',
        '!',
      ),
    ),
    `router bgp ${LOCAL_AS}`,
    ' bgp router-id 198.51.100.1',
    ` neighbor ${address} remote-as ${remoteAs}`,
    ` neighbor ${address} password lab-peer-Xq41`,
    shutdown && ` neighbor ${address} shutdown`,
    '!',
    config.ntpServers.map((server) => `ntp server ${server}`),
    ['!', 'line vty 0 4'],
    config.sshOff === true && ' transport input none',
    ['!', 'end'],
  );
}

function interfaceTable(session: Session): string {
  const widths = [23, 16, 22];
  return lines(
    columns(widths, 'Interface', 'IP-Address', 'Status', 'Protocol'),
    ports(running(session)).map(({ name, up }, index) =>
      columns(
        widths,
        name,
        index ? 'unassigned' : '198.51.100.1',
        up ? 'up' : 'administratively down',
        upOrDown(up),
      ),
    ),
  );
}

function bgpSummary(session: Session): string {
  const { address, remoteAs, shutdown } = running(session).bgpNeighbor;
  const widths = [16, 2, 7, 8, 8, 9];
  return lines(
    `BGP router identifier 198.51.100.1, local AS number ${LOCAL_AS}`,
    '',
    columns(widths, 'Neighbor', 'V', 'AS', 'MsgRcvd', 'MsgSent', 'Up/Down', 'State/PfxRcd'),
    columns(widths, address, 4, remoteAs, 1204, 1198, '00:14:09', shutdown ? 'Idle (Admin)' : 12),
  );
}

function askEnable(session: Session, triesLeft: number): Question {
  return {
    asks: 'Password: ',
    input: 'secret',
    answered(text): Response {
      if (text === session.options.enablePassword) return enter(session, 'exec');
      return triesLeft > 1 ? askEnable(session, triesLeft - 1) : '% Bad secrets\n';
    },
  };
}

export function configure(session: Session): string {
  [session.named, session.candidate] = [undefined, undefined];
  enter(session, 'config');
  return 'Enter configuration commands, one per line.  End with CNTL/Z.';
}

function leaveLevel(session: Session): undefined {
  if (!configuring(session)) logOut(session);
  else enter(session, session.context === '' ? 'exec' : 'config');
}

function selectInterface(session: Session, typed: string): Response {
  const name = findPort(running(session), typed);
  return name ? enter(session, 'config', name) : '% Invalid interface';
}

function selectBgp(session: Session, as: string): Response {
  return Number(as) === LOCAL_AS
    ? enter(session, 'config', 'bgp')
    : `% BGP is already running; AS is ${LOCAL_AS}`;
}

const SHARED: Command[] = [
  { syntax: 'enable', when: operating, run: (s) => (privileged(s) ? undefined : askEnable(s, 3)) },
  { syntax: 'disable', when: privileged, run: (s) => enter(s, 'user') },
  { syntax: 'exit', run: leaveLevel },
  {
    syntax: 'terminal length <n>',
    when: operating,
    run: (s) => stopPaging(s, 'Command authorization failed.'),
  },
  { syntax: 'terminal width <n>', when: operating, run: () => undefined },
  { syntax: 'show ip interface brief', when: operating, run: interfaceTable },
  { syntax: 'show ip bgp summary', when: operating, run: bgpSummary },
  { syntax: 'show bgp summary', when: operating, run: bgpSummary },
  { syntax: 'show logging', when: operating, run: (s) => lines(s.state.log) },
  {
    syntax: 'show ntp associations',
    when: operating,
    run: (s) =>
      lines(
        '  address         ref clock       st   when   poll reach',
        running(s).ntpServers.map((server) =>
          columns([18], `*~${server}`, '.GPS.            1     33     64   377'),
        ),
      ),
  },
  { syntax: 'dir', when: privileged, run: (s) => lines('Directory of flash:/', s.state.files) },
  { syntax: 'write memory', when: privileged, run: (s) => save(s, 'Building configuration...\n[OK]') },
  { syntax: 'configure terminal', when: privileged, run: configure },
  { syntax: 'end', when: configuring, run: (s) => enter(s, 'exec') },
  { syntax: 'interface <name...>', when: configuring, run: selectInterface },
  { syntax: 'router bgp <as>', when: configuring, run: selectBgp },
  { syntax: 'line vty 0 4', when: configuring, run: (s) => enter(s, 'config', 'vty') },
  edit('transport input none', (c) => setSsh(c, false), onVty),
  edit('transport input ssh', (c) => setSsh(c, true), onVty),
  edit('hostname <name>', rename, configuring),
  edit('ntp server <address>', (c, address) => setNtp(c, address, true), configuring),
  edit('no ntp server <address>', (c, address) => setNtp(c, address, false), configuring),
  edit('shutdown', (c, _, s) => setPort(c, s.context, { up: false }), inInterface),
  edit('no shutdown', (c, _, s) => setPort(c, s.context, { up: true }), inInterface),
  edit('description <text...>', (c, description, s) => setPort(c, s.context, { description }), inInterface),
  edit('no description', (c, _, s) => setPort(c, s.context, { description: '' }), inInterface),
  edit('neighbor <address> shutdown', (c, address) => setNeighbor(c, address, true), inBgp),
  edit('no neighbor <address> shutdown', (c, address) => setNeighbor(c, address, false), inBgp),
];

export function iosFamily({ version, secrets, commands }: Flavour): Omit<Dialect, 'interfaces'> {
  return {
    greeting: '',
    prompt,
    pager: { text: ' --More-- ', erase: `${'\b'.repeat(9)}${' '.repeat(9)}${'\b'.repeat(9)}` },
    filters: { include: 'include', exclude: 'exclude', begin: 'begin' },
    invalid: (caret) => `${caret}\n% Invalid input detected at '^' marker.\n`,
    ambiguous: '% Ambiguous command',
    incomplete: '% Incomplete command.\n',
    hasEnable: true,
    expand: (line) => line.replace(/^\s*!.*/, ''),
    logLine: (subject, name, up) =>
      subject === 'link'
        ? `*Mar  1 03:02:11.408: %LINK-3-UPDOWN: Interface ${name}, changed state to ${upOrDown(up)}`
        : `*Mar  1 03:02:14.112: %BGP-5-ADJCHANGE: neighbor ${name} ${up ? 'Up' : 'Down Admin. shutdown'}`,
    commands: [
      ...SHARED,
      { syntax: 'show version', when: operating, run: (s) => version(running(s)) },
      { syntax: 'show running-config', when: privileged, run: (s) => configText(running(s), secrets) },
      { syntax: 'show startup-config', when: privileged, run: (s) => configText(s.state.saved, secrets) },
      ...commands,
    ],
  };
}
