import {
  configuring,
  confirm,
  deleteFile,
  enter,
  lines,
  privileged,
  reload,
  save,
  showNeighbours,
} from '../parts';
import { commitWithTimer, revert, stopTimer } from '../timer';
import type { Command, DeviceState, Dialect, Response, Session } from '../types';
import { iosFamily } from './ios-family';

const inSession = (session: Session): boolean => configuring(session) && session.named !== undefined;

function openSession(session: Session, name: string): Response {
  if (session.state.usedSessions?.includes(name)) return `% Cannot modify session ${name} (completed)`;
  [session.named, session.candidate] = [name, structuredClone(session.state.running)];
  return enter(session, 'config');
}

function closeSession(session: Session): undefined {
  [session.named, session.candidate] = [undefined, undefined];
  enter(session, 'exec');
}

function commitSession(session: Session, time: string): Response {
  const { state, named = '' } = session;
  if (state.timer) return `% Cannot commit. Session ${state.timer.name} is pending commit timer`;
  state.usedSessions = [...(state.usedSessions ?? []), named];
  commitWithTimer(session, named, Date.parse(`1970-01-01T${time}Z`) / 60_000);
  return closeSession(session);
}

function endTimer(word: string, end: (state: DeviceState) => void): Command {
  return {
    syntax: `configure session <name> ${word}`,
    when: privileged,
    run: ({ state }, name) =>
      state.timer?.name === name ? void end(state) : `% Cannot ${word} session ${name}`,
  };
}

const SESSIONS: Command[] = [
  { syntax: 'configure session <name>', when: privileged, run: openSession },
  { syntax: 'commit timer <time>', when: inSession, run: commitSession },
  { syntax: 'abort', when: inSession, run: closeSession },
  endTimer('commit', stopTimer),
  endTimer('abort', revert),
  {
    syntax: 'show configuration sessions detail',
    when: privileged,
    run: ({ state: { timer } }) =>
      lines(
        'Maximum number of completed sessions: 1',
        'Maximum number of pending sessions: 5',
        timer !== undefined && `Session with pending commit timer: ${timer.name}`,
      ),
  },
];

export const eos: Dialect = {
  interfaces: ['Ethernet1', 'Ethernet2', 'Ethernet3', 'Ethernet4'],
  ...iosFamily({
    version: () =>
      lines(
        'Arista vEOS-lab',
        'Serial number: LAB00000003',
        '',
        'Software image version: 4.30.5M',
        'Uptime: 6 weeks',
      ),
    secrets: [
      'username admin role network-admin secret sha512 $6$labSaltLabSalt$madeUpHashMadeUpHashMadeUpHash123',
      'snmp-server community lab-community-7Kd2 ro',
    ],
    commands: [
      ...SESSIONS,
      showNeighbours('show lldp neighbors detail', ({ localPort, name, port }, chassis) => [
        `Interface ${localPort} detected 1 LLDP neighbors:`,
        `  Neighbor ${chassis}/"${port}", age 4 seconds`,
        `    Chassis ID: ${chassis}`,
        `    Port ID: "${port}"`,
        `  - System Name: "${name}"`,
        '',
      ]),
      {
        syntax: 'reload',
        when: privileged,
        run: (s) => confirm('Proceed with reload? [confirm]', () => reload(s), 'key'),
      },
      { syntax: 'delete <file>', when: privileged, run: deleteFile },
      {
        syntax: 'copy running-config startup-config',
        when: privileged,
        run: (s) => save(s, 'Copy completed successfully.'),
      },
    ],
  }),
  pager: { text: '\x1b[7m --More-- \x1b[27m', erase: '\r\x1b[K' },
  invalid: () => '% Invalid input',
};
