import {
  columns,
  confirm,
  differsFromRunning,
  editor,
  lines,
  logOut,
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
import type { Dialect, Session } from '../types';

const edit = editor(running, 'Error: No such port or neighbor.');

function configText(session: Session): string {
  const config = running(session);
  const { address, remoteAs, shutdown } = config.bgpNeighbor;
  const heading = (name: string): string[] => ['#', `# Module ${name} configuration.`, '#'];
  return lines(
    heading('devmgr'),
    `configure snmp sysName "${config.hostname}"`,
    heading('vlan'),
    ports(config).flatMap(({ name, description, up }) => [
      ...(description ? [`configure ports ${name} description-string "${description}"`] : []),
      `${up ? 'enable' : 'disable'} ports ${name}`,
    ]),
    heading('aaa'),
    'configure account admin encrypted "$5$labSalt$madeUpHashMadeUpHashMadeUpHash123"',
    'configure snmp add community readonly lab-community-7Kd2',
    heading('bgp'),
    `create bgp neighbor ${address} remote-AS-number ${remoteAs}`,
    !shutdown && `enable bgp neighbor ${address}`,
    heading('ntp'),
    config.ntpServers.map((server) => `configure ntp server add ${server}`),
  );
}

function portTable(session: Session): string {
  return lines(
    columns([6, 12], 'Port', 'Port State', 'Link State'),
    ports(running(session)).map(({ name, up }) => columns([6, 12], name, up ? 'E' : 'D', up ? 'A' : 'R')),
  );
}

function neighbors(session: Session): string {
  const { address, remoteAs, shutdown } = running(session).bgpNeighbor;
  return lines(
    columns([4, 16, 8], '', 'Peer', 'AS', 'State'),
    columns([4, 16, 8], shutdown ? 'De' : 'Ee', address, remoteAs, shutdown ? 'IDLE' : 'ESTABLISHED'),
  );
}

export const exos: Dialect = {
  interfaces: ['1', '2', '3', '4'],
  greeting: "ExtremeXOS\n\nPress the <tab> or '?' key at any time for completions.\n",
  prompt(session) {
    const unsaved = differsFromRunning(session, session.state.saved) ? '* ' : '';
    return `${unsaved}${running(session).hostname}.${session.commandCount} # `;
  },
  pager: { text: '\x1b[7mPress <SPACE> to continue or <Q> to quit:\x1b[m', erase: '\x1b[60;D\x1b[K' },
  filters: { include: 'include', exclude: 'exclude', begin: 'begin' },
  invalid: (caret) => `${caret}\n%% Invalid input detected at '^' marker.`,
  ambiguous: '%% Ambiguous command',
  incomplete: '%% Incomplete command',
  logLine: (subject, name, up) =>
    subject === 'link'
      ? `03/01/2026 03:02:11.40 <Info:vlan.msgs.portLinkState> Port ${name} link ${upOrDown(up)}`
      : `03/01/2026 03:02:14.11 <Noti:bgp.NeighborMgr.PeerState> Peer ${name} is ${upOrDown(up)}`,
  commands: [
    {
      syntax: 'disable clipaging',
      run: (s) => stopPaging(s, 'Error: This user does not have permissions for this command.'),
    },
    {
      syntax: 'show version',
      run: () => lines('Switch : 800000-00-01 LAB00000007', 'Image  : ExtremeXOS version 31.7.1.4'),
    },
    { syntax: 'show configuration', run: configText },
    { syntax: 'show ports no-refresh', run: portTable },
    { syntax: 'show bgp neighbor', run: neighbors },
    { syntax: 'show log', run: (s) => lines(s.state.log) },
    {
      syntax: 'save configuration',
      run: (s) =>
        confirm('Do you want to save configuration to primary.cfg and overwrite it? (y/N) ', () =>
          save(s, 'Configuration saved to primary.cfg successfully.'),
        ),
    },
    {
      syntax: 'reboot',
      run: (s) => confirm('Are you sure you want to reboot the switch? (y/N) ', () => reload(s)),
    },
    { syntax: 'exit', run: logOut },
    edit('configure snmp sysname <name>', rename),
    edit('configure ntp server add <address>', (c, address) => setNtp(c, address, true)),
    edit('configure ntp server delete <address>', (c, address) => setNtp(c, address, false)),
    edit('disable ports <name>', (c, name) => setPort(c, name, { up: false })),
    edit('enable ports <name>', (c, name) => setPort(c, name, { up: true })),
    edit('configure ports <name> description-string <text...>', (c, name, _, description) =>
      setPort(c, name, { description }),
    ),
    edit('disable bgp neighbor <address>', (c, address) => setNeighbor(c, address, true)),
    edit('enable bgp neighbor <address>', (c, address) => setNeighbor(c, address, false)),
  ],
};
