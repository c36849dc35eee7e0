import {
  columns,
  confirm,
  editor,
  enter,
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
  upOrDown,
} from '../parts';
import type { Command, Config, Dialect, Session } from '../types';

const MENUS = [
  'interface',
  'ip',
  'ip address',
  'routing bgp connection',
  'system',
  'system ntp client servers',
];
const edit = editor(running, 'no such item');

/** Changes are kept at once: there is no save step. */
function persisted(command: Command): Command {
  return {
    ...command,
    run: (session, ...values) => save(session, command.run(session, ...values)?.toString() ?? ''),
  };
}

function setConnection(config: Config, name: string, shutdown: boolean): boolean {
  return name === 'transit' && setNeighbor(config, config.bgpNeighbor.address, shutdown);
}

/** Turns `/a/b print` and, inside a menu, `print` into `a b print`. */
function expand(typed: string, session: Session): string {
  const line = typed.trim().replace(' without-paging', ' | no-more');
  if (line === '' || line === '/' || line === 'quit') return line;
  if (!line.startsWith('/')) return `${session.context} ${line}`;
  return line.replace(/^\S+/, (path) => path.replaceAll('/', ' '));
}

function exportText(session: Session): string {
  const config = running(session);
  const { address, remoteAs, shutdown } = config.bgpNeighbor;
  return lines(
    ['# 2026-03-01 03:05:00 by RouterOS 7.14.3', '/interface ethernet'],
    ports(config).map(
      ({ name, description, up }) =>
        `set [ find default-name=${name} ] comment="${description}" disabled=${up ? 'no' : 'yes'}`,
    ),
    '/routing bgp connection',
    `add name=transit disabled=${shutdown ? 'yes' : 'no'} remote.address=${address} .as=${remoteAs} tcp-md5-key=lab-peer-Xq41`,
    ['/ppp secret', 'add name=branch password=lab-ppp-5Hn6'],
    ['/system identity', `set name=${config.hostname}`, '/system ntp client servers'],
    config.ntpServers.map((server) => `add address=${server}`),
  );
}

function interfaceTable(session: Session): string {
  return lines(
    'Flags: X - DISABLED; R - RUNNING',
    columns([2, 2, 9], '#', '', 'NAME', 'TYPE'),
    ports(running(session)).map(({ name, up }, index) =>
      columns([2, 2, 9], index, up ? 'R' : 'X', name, 'ether'),
    ),
  );
}

function connections(session: Session): string {
  const { address, remoteAs, shutdown } = running(session).bgpNeighbor;
  return lines(
    'Flags: X - disabled',
    ` 0 ${shutdown ? 'X' : ' '} name="transit" remote.address=${address} .as=${remoteAs}`,
  );
}

export const routeros: Dialect = {
  interfaces: ['ether1', 'ether2', 'ether3', 'ether4'],
  greeting: '\n  MikroTik RouterOS 7.14.3 (c) 1999-2024\n\nPress F1 for help\n',
  prompt(session) {
    const menu = session.context && `/${session.context.replaceAll(' ', '/')}`;
    const text = `[${session.options.username ?? 'admin'}@${running(session).hostname}] ${menu}> `;
    return `\r${text}\r${text}`;
  },
  afterEcho: (prompt, line) => `${prompt}${line}\x1b[K\r\n\r`,
  pager: { text: '-- [Q quit|D dump|down]', erase: '\r\x1b[K' },
  filters: { 'no-more': 'no-more' },
  invalid: (_, word) => `bad command name ${word} (line 1 column 1)`,
  expand,
  logLine: (subject, name, up) =>
    subject === 'link'
      ? ` 03:02:11 interface,info ${name} link ${upOrDown(up)}`
      : ` 03:02:14 route,bgp,info ${name} ${up ? 'Established' : 'Idle'}`,
  commands: [
    { syntax: '/', run: (s) => enter(s, 'exec') },
    ...MENUS.map((menu): Command => ({ syntax: menu, run: (s) => enter(s, 'exec', menu) })),
    { syntax: 'quit', run: logOut },
    { syntax: 'export', run: exportText },
    {
      syntax: 'system resource print',
      run: () =>
        lines(
          '      uptime: 6w2d4h',
          '     version: 7.14.3 (stable)',
          '  board-name: CHR',
          '    platform: MikroTik',
        ),
    },
    { syntax: 'system identity print', run: (s) => `  name: ${running(s).hostname}` },
    { syntax: 'system ntp client servers print', run: (s) => lines('ADDRESS', running(s).ntpServers) },
    { syntax: 'interface print', run: interfaceTable },
    { syntax: 'routing bgp connection print', run: connections },
    { syntax: 'log print', run: (s) => lines(s.state.log) },
    {
      syntax: 'ip ssh regenerate-host-key',
      run: (s) =>
        confirm(
          'This will regenerate current SSH host keys, yes? [y/N]: \n',
          () => void s.state.log.push('03:04:10 ssh,info host keys regenerated'),
          'key',
        ),
    },
    { syntax: 'system reboot', run: (s) => confirm('Reboot, yes? [y/N]: \n', () => reload(s), 'key') },
    ...[
      edit('system identity set name=<name>', rename),
      edit('system ntp client servers add address=<address>', (c, address) => setNtp(c, address, true)),
      edit('system ntp client servers remove <address>', (c, address) => setNtp(c, address, false)),
      edit('interface disable <name>', (c, name) => setPort(c, name, { up: false })),
      edit('interface enable <name>', (c, name) => setPort(c, name, { up: true })),
      edit('interface set <name> comment=<text...>', (c, name, _, description) =>
        setPort(c, name, { description }),
      ),
      edit('routing bgp connection disable <name>', (c, name) => setConnection(c, name, true)),
      edit('routing bgp connection enable <name>', (c, name) => setConnection(c, name, false)),
    ].map(persisted),
  ],
};
