import { confirm, deleteFile, lines, privileged, reload, save } from '../parts';
import type { Dialect } from '../types';
import { iosFamily } from './ios-family';

export const ios: Dialect = {
  interfaces: ['GigabitEthernet0/1', 'GigabitEthernet0/2', 'GigabitEthernet0/3', 'GigabitEthernet0/4'],
  ...iosFamily({
    version: ({ hostname }) =>
      lines(
        'Cisco IOS XE Software, Version 17.06.05',
        '',
        `${hostname} uptime is 12 weeks, 3 days, 4 hours, 51 minutes`,
        'System image file is "flash:packages.conf"',
        'Processor board ID LAB00000001',
        '',
        'Configuration register is 0x2102',
      ),
    secrets: [
      'enable secret 9 $9$labSaltLabSalt$madeUpHashMadeUpHashMadeUpHashMadeUpHash123',
      'username admin privilege 15 password 7 08701E1D5D4C53',
      'snmp-server community lab-community-7Kd2 RO',
    ],
    commands: [
      {
        syntax: 'reload',
        when: privileged,
        run: (s) => confirm('Proceed with reload? [confirm]', () => reload(s), 'key'),
      },
      {
        syntax: 'delete <file>',
        when: privileged,
        run: (s, file) =>
          confirm(`Delete ${file.replace(/:\/?/, ':/')}? [confirm]`, () => deleteFile(s, file), 'key'),
      },
      {
        syntax: 'copy running-config startup-config',
        when: privileged,
        run: (s) => ({
          asks: 'Destination filename [startup-config]? ',
          input: 'line',
          answered: () => save(s, 'Building configuration...\n[OK]'),
        }),
      },
    ],
  }),
};
