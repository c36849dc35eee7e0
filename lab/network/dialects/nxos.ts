import { confirm, deleteFile, lines, privileged, reload, save } from '../parts';
import type { Dialect } from '../types';
import { iosFamily, prompt } from './ios-family';

export const nxos: Dialect = {
  interfaces: ['Ethernet1/1', 'Ethernet1/2', 'Ethernet1/3', 'Ethernet1/4'],
  ...iosFamily({
    version: ({ hostname }) =>
      lines(
        'Cisco Nexus Operating System (NX-OS) Software',
        '',
        'Software',
        '  NXOS: version 10.2(6)',
        '',
        'Hardware',
        '  cisco Nexus9000 C9300v Chassis',
        `  Device name: ${hostname}`,
      ),
    secrets: [
      'username admin password 5 $5$LABSLT$madeUpHashMadeUpHashMadeUpHashMadeUpHash123  role network-admin',
      'snmp-server community lab-community-7Kd2 group network-operator',
    ],
    commands: [
      {
        syntax: 'reload',
        when: privileged,
        run: (s) => confirm('This command will reboot the system. (y/n)?  [n] ', () => reload(s)),
      },
      {
        syntax: 'delete <file>',
        when: privileged,
        run: (s, file) =>
          confirm(`Do you want to delete "${file}" ? (yes/no/abort)   [y] `, () => deleteFile(s, file)),
      },
      {
        syntax: 'copy running-config startup-config',
        when: privileged,
        run: (s) => save(s, 'Copy complete.'),
      },
    ],
  }),
  greeting: 'Cisco Nexus Operating System (NX-OS) Software',
  prompt: (session) => `\r${prompt(session)} `,
  afterEcho: () => '\r\r\n',
  pager: { text: '\x1b[7m--More--\x1b[m', erase: '\r\x1b[K' },
  invalid: (caret) => `${caret}\n% Invalid command at '^' marker.`,
};
