import { Screen } from '../../../core/devices/terminal/screen';
import { definitionOf, INTERACTIVE_PLATFORMS } from '../../../core/platforms';
import { createMasker, createRedactor } from '../../../core/redact';
import { configuration } from '../../../features/inventory/configuration';
import { hardware } from '../../../features/inventory/hardware';
import { interfaces } from '../../../features/inventory/interfaces';
import type { InventoryPart } from '../../../features/inventory/part';
import { software } from '../../../features/inventory/software';
import { system } from '../../../features/inventory/system';
import { summariseResults } from '../../../features/ssh/grouping';
import { cdp, lldp } from '../../../features/topology/neighbours';
import { routes } from '../../../features/topology/routing-table';
import { arp, macTable } from '../../../features/topology/tables';
import type { Parsers } from './support';
import { inPackets } from './support';

const NEIGHBOURS = [
  'Local Intf: Gi0/1\nChassis id: 0200.0000.0001\nPort id: "Et1"\nSystem Name: spine\n IP: 10.0.0.1\n',
  'Interface Et1 detected 1\n  Neighbor a\n  - Port ID : Et7\nDevice ID: r2(S1)\nInterface: Gi0/1, (outgoing port): Gi0/2\n',
  'ge-0/0/1  -  02:00:00:00:00:01  to core 1  spine\n 0 interface=ether1 mac-address=02:00:00:00:00:01\n',
];
const ADDRESSES = [
  '* 10  0200.0000.0001  DYNAMIC  Gi0/1\nInternet 10.0.0.1 5 0200.0000.0001 ARPA Vlan10\n',
  '02:00:00:00:00:01 dev eth0 vlan 10 master br0\n0200-0000-0001 10/- - GE0/0/1\n02:00:00:00:00:01 a(0010) 5 d m 1:1\n',
];

/** Each output is given to the part's reader for every platform. */
const OUTPUTS: [InventoryPart<any>, string[]][] = [
  [
    system,
    [
      'Cisco IOS Software, C2960, Version 15.2(7)E\nr1 uptime is 1 day\ncisco WS-1 (x) with 1 bytes of memory\n',
      '  cisco Nexus 9000 C93 (a) chassis\nJUNOS Base [21.1]\nHUAWEI S57 Routing Switch uptime is\nVRP (R) Version 5\n',
    ],
  ],
  [
    hardware,
    [
      'NAME: "1", DESCR: "Chassis"\nPID: C1 , VID: V1, SN: F1\nmodel name\t: CPU\nMemTotal:  8 kB\n',
      'Item             Version  Part number  Serial number     Description\nChassis  REV 01  750-1  JN1  MX204\n',
    ],
  ],
  [
    software,
    ['ii  libssl3:amd64  3.0.11-1  amd64  TLS\nrpm bash 5.1-6\nJUNOS Base OS [21.1]\n 0 name=a version=7\n'],
  ],
  [
    interfaces,
    [
      'Gi0/1  10.0.0.2  YES manual up   down\nEt1   to core  connected  in Po1  a-full a-1G\n1:1  a  E  A  1000\n',
      '2: eth0@if1: <UP> mtu 1500\n  link/ether 02:00:00:00:00:01\n  inet 10.0.0.1/24\nGE0/0/1(10G) *down down\n',
      'Physical interface: ge-0/0/0, Enabled, Physical link is Up\n  Description: a\n 0 R name=ether1 type=ether\n',
    ],
  ],
  [configuration, ['Building configuration\n! Time: now\nhostname r1\n}\n/ip address\nreturn\nend\n']],
  [lldp, NEIGHBOURS],
  [cdp, NEIGHBOURS],
  [arp, ADDRESSES],
  [macTable, ADDRESSES],
  [
    routes,
    [
      '  10.0.0.0/24 is subnetted\nO E2  10.0.1.0 [110/2] via 10.0.0.1, Gi0/1\nC  10.0.0.0/24 is directly connected\n',
      'default via 10.0.0.1 dev eth0\n 10.0.0.0/24  Static 60 0  RD  10.0.0.1\n 0 As dst-address=0.0.0.0/0 gateway=10.0.0.1\n',
    ],
  ],
];

const SECRETS = [
  'username ops secret 9 $9$abcdefghijklmn\nsnmp-server community lantern RO\nkey chain a\n key 1\n  key-string b1c2d3\n',
  'set system root-authentication encrypted-password "$6$ab$cdef"; ## SECRET-DATA\nadd name=a password="b c" \\\n    x=1\n',
  'curl -u ops:lantern9 -H "Authorization: Bearer abc.def.ghi" https://a:b1@h.invalid/?token=a1b2c3\nDB_PASSWORD=x9y8\n',
  '{"a":"{\\"api_key\\": \\"k1k2k3k4\\"}\\n","password": 1234}\n<secret>a1</secret>\nThe password is Lantern9.\n',
  '-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktMTU5PUFFSU1RVVldYWVo=\n-----END PRIVATE KEY-----\nstored-value PIN-1234\n',
];

const key = Buffer.alloc(32);
const redactor = createRedactor({ key, secrets: ['stored-value'], patterns: ['PIN-(\\d+)'] });
const masker = createMasker({ key, addresses: true, hostNames: ['r1'] });
const PROMPT_PATTERNS = INTERACTIVE_PLATFORMS.map((platform) => definitionOf(platform).cli).flatMap((cli) =>
  Object.values(cli).filter((it) => it instanceof RegExp),
);

export const devices: Parsers = {
  ...Object.fromEntries(
    OUTPUTS.map(([part, samples]) => [
      `output, ${part.name}`,
      {
        read: (text: string) => [
          part.saysNone?.(text),
          ...Object.values(part.commands).map(({ parse }) => parse(text)),
        ],
        samples,
      },
    ]),
  ),
  'output, grouping': {
    read: (text) => summariseResults([{ target: { id: 1, name: 'r1' }, status: 'unreached', text }]),
    samples: ['r1: no answer at 127.0.0.1:22 for /credentials/4: connect ECONNREFUSED ::1'],
  },
  'terminal screen': {
    read(text) {
      const screen = new Screen(() => {});
      screen.pager = definitionOf('ios').cli.pager;
      for (const packet of inPackets(text)) {
        screen.write(packet);
        const { tail } = screen;
        for (const pattern of PROMPT_PATTERNS) pattern.test(tail);
      }
    },
    samples: [
      'a\r\n --More-- \b\b\b\x1b[K\x1b[1;32mb\x1b[500C\x1b[3Dc\x1b]0;title\x07\r\nr1(config-if)# ',
      '{master:0}\nops@r1> \n[ops@r1] /ip> \n<r1>\n* Slot-1 r1.2 # Continue? [y/n]: ',
    ],
  },
  'redaction, host': { read: (text) => redactor.redact(text, 'linux'), samples: SECRETS },
  'redaction, device stream': {
    read(text) {
      const stream = redactor.stream('ios');
      for (const packet of inPackets(text)) stream.write(packet.toString());
      stream.end();
    },
    samples: SECRETS,
  },
  masking: {
    read: masker.mask,
    samples: ['r1.lab. at 10.0.0.1.22 and 2001:db8::1\\nfe80::1%eth0 1.3.6.1.2'],
  },
};
