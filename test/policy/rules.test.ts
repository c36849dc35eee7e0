import { type CommandRule, classify, commandRule } from '../../core/devices/policy';

const rule = (platform, pattern, kind): CommandRule =>
  commandRule.parse({ platform, pattern, class: kind, reason: 'Agreed with the network team.' });

describe('a rule that allows', () => {
  const rules = [
    rule('linux', '/opt/app/bin/health *', 'read-only'),
    rule('ios', 'clear counters *', 'read-only'),
  ];

  test('lets its command run, also under sudo, and gives its reason', () => {
    expect(classify('linux', '/opt/app/bin/health', rules).reason).toContain('Agreed with the network team.');
    expect(classify('linux', 'sudo /opt/app/bin/health --all | tail', rules).class).toBe('read-only');
    expect(classify('ios', 'CLEAR counters Gi0/1', rules).class).toBe('read-only');
  });

  test.each([
    '/opt/app/bin/health; touch x',
    '/opt/app/bin/health > out',
    '/opt/app/bin/health $(touch x)',
    '/opt/app/bin/health $unknown',
    '/opt/app/bin/health --send=/etc/shadow',
    'cat /etc/passwd | /opt/app/bin/health',
    'LD_PRELOAD=/tmp/x.so /opt/app/bin/health',
    '/tmp/health',
  ])('cannot be ridden by %s', (command) => {
    expect(classify('linux', command, rules).class).toBe('write');
  });

  test.each(['clear counters | redirect flash:x', 'clear counters\nwrite', 'clear c'])(
    'cannot be ridden on a device by %j',
    (command) => expect(classify('ios', command, rules).class).toBe('write'),
  );

  test('does not reach another platform, or an unknown one', () => {
    expect(classify('nxos', 'clear counters', rules).class).toBe('write');
    expect(classify(null, 'clear counters', rules).class).toBe('write');
  });

  test('does not cover what a wrapper runs', () => {
    expect(classify('linux', 'sudo touch x', [rule('linux', 'sudo *', 'read-only')]).class).toBe('write');
  });

  test.each([
    ['linux', 'rm *', 'rm -rf /'],
    ['ios', 'reload *', 'reload'],
    ['routeros', '/system *', '/system reboot'],
  ] as const)('never unblocks a dangerous command on %s', (platform, pattern, command) => {
    for (const kind of ['read-only', 'write']) {
      expect(classify(platform, command, [rule(platform, pattern, kind)]).class).toBe('dangerous');
    }
  });
});

describe('a rule that restricts', () => {
  test.each([
    ['linux', 'systemctl stop postgres*', 'sudo /usr/bin/systemctl --quiet stop postgresql'],
    ['linux', 'systemctl stop postgres*', 'uptime && sh -c "systemctl stop postgresql"'],
    ['ios', 'show running-config *', 'do sh run | i bgp'],
    ['frr', 'clear bgp *', 'vtysh -c "cle bgp 192.0.2.1"'],
    ['routeros', '/ip firewall *', '/ip/fire/nat/print'],
  ] as const)('on %s, %s catches %s', (platform, pattern, command) => {
    expect(classify(platform, command, [rule(platform, pattern, 'dangerous')]).class).toBe('dangerous');
  });

  test('wins over one that allows', () => {
    const rules = [rule('linux', 'appctl *', 'read-only'), rule('linux', 'appctl stop *', 'write')];
    expect(classify('linux', 'appctl stop now', rules).class).toBe('write');
    expect(classify('linux', 'appctl status', rules).class).toBe('read-only');
  });
});

test.each(['', '*', '/* status', 'ls | wc'])(
  'the pattern %j is refused for a rule that allows',
  (pattern) => {
    const result = commandRule.safeParse({ platform: 'linux', pattern, class: 'read-only', reason: 'Safe.' });
    expect(result.error?.issues[0].path).toEqual(['pattern']);
  },
);
