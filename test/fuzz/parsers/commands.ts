import { z } from 'zod';
import { type CommandRule, classify } from '../../../core/devices/policy';
import { parseCommand } from '../../../core/devices/terminal/script';
import { PLATFORMS, type Platform } from '../../../core/platforms';
import { parseInput } from '../../../engine/gate/checks';
import { checkTemplate, renderCommand } from '../../../features/scripts/templates';
import { TypedLine } from '../../../features/terminals/typed-line';
import type { Parsers } from './support';

const CISCO = [
  'show ip route 10.0.0.0 | include via\nping 127.0.0.1 repeat 5',
  'conf t\nint Gi0/1\n no shut\ndo wr\nend',
];

const COMMANDS: Record<Platform, string[]> = {
  linux: [
    'sudo -n journalctl -u nginx --since "1 hour ago" 2>&1 | grep -ic error > /dev/null',
    'for f in /var/log/{a,b}*.log; do [[ -f $f ]] && tail -n $((1+2)) "${f%.log}"; done',
    'cd /etc/../tmp; find . -name "*.conf" -exec sh -c \'cat "$1"\' _ {} \\; | xargs -I{} echo $(basename {})',
    "awk -F: '/a[b]\\/c/ { print $1 > \"x\" }' /etc/passwd | sed -n -e '1,/x/{s/a\\/b/c/gp}'",
    'psql -c "select a /* b */ from c where d = \'e\' -- f" && curl -sI http://127.0.0.1/a?b=c',
    'if x=`id -u`; then cat <<EOF\n$x\nEOF\nfi; docker exec a ip -br addr show; f() { rm -rf ~/a; }',
  ],
  ios: CISCO,
  nxos: [...CISCO, 'show version ; show clock | json > bootflash:a'],
  eos: [...CISCO, 'bash timeout 5 ls /mnt/flash'],
  frr: [...CISCO, 'sudo vtysh -c "show bgp summary" -c \'show ip route\''],
  junos: ['show route | match "a|b" | no-more', 'configure\nset system host-name "a b"\ncommit confirmed 5'],
  vrp: ['display interface brief | include up', 'system-view\nundo info-center enable\nreturn'],
  exos: ['show ports 1:1-4 no-refresh | grep A', 'configure vlan "a" add ports 1 tagged'],
  routeros: [
    '/ip address print detail where interface="ether1" and !disabled',
    ':foreach i in=[/interface find name~"a"] do={ /interface/set $i comment="b\\"c"; :put ($i . 1) }',
  ],
};

const rulesFor = (platform: Platform): CommandRule[] => [
  { platform, pattern: '* a*a*a*b * a * b', class: 'dangerous', reason: 'A rule with many wildcards' },
];

export const commands: Parsers = {
  ...Object.fromEntries(
    PLATFORMS.map((platform) => [
      `policy, ${platform}`,
      {
        read: (text: string) => classify(platform, text, rulesFor(platform)),
        samples: COMMANDS[platform],
        hard: [{ opener: 'f() ', after: '{ id; }' }],
        // The shell parser is quadratic on nested `$(`, within the limit on a command's length.
        isBounded: platform === 'linux' || undefined,
      },
    ]),
  ),
  'policy, unknown platform': {
    read: (text) => classify(null, text),
    samples: Object.values(COMMANDS).flat(),
    isBounded: true,
  },
  'lines to type': { read: parseCommand, samples: ['copy run start\r\n@answer yes\n  exit\n'] },
  'typed keys': {
    read: (text) => new TypedLine().press(text, true),
    samples: ['ls -l\x7f\x1b[200~a b\x1b[201~\r\x15\x03'],
  },
  'command template': {
    read(text) {
      const template = {
        template: parseInput(z.string().max(4000), text),
        parameters: [{ name: 'a', type: 'text' as const }],
      };
      checkTemplate(template);
      renderCommand(template, { a: "it's" }, 'linux');
    },
    longest: 4000,
    samples: ['grep -c \'x\' "/var/log/a" -e {{a}} | head'],
  },
};
