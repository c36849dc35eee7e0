import { pickEvidenceLine } from '../../engine/gate/evidence-line';

const STATUS = `● nginx.service - A web server
     Loaded: loaded (/lib/systemd/system/nginx.service; enabled)
     Active: failed (Result: exit-code)
nginx[812]: bind() to 0.0.0.0:80 failed (98: Address already in use)`;
const DISKS = 'Filesystem Use% Mounted on\n/dev/sda1 41% /\n/dev/sdb1 100% /var';

test.each([
  ['nginx cannot bind its port, because the address is in use.', [STATUS, DISKS], /bind\(\)/],
  ['systemd says "Active: failed (Result: exit-code)" about nginx.', [STATUS], /^Active: failed/],
  ['/var is full.', [STATUS, DISKS], /100% \/var$/],
  [
    'The peer 10.0.0.2 is not up.',
    [JSON.stringify({ output: '10.0.0.1 Established 12\n10.0.0.2 Idle (Admin)' })],
    /^10.0.0.2 Idle/,
  ],
])('finds the line behind "%s"', (claim, results, line) => {
  expect(
    pickEvidenceLine(
      results.map((result) => ({ result })),
      claim,
    )?.line,
  ).toMatch(line);
});

test('offers no line for a claim that the output does not support', () => {
  expect(
    pickEvidenceLine([{ result: STATUS }, { result: DISKS }], 'The certificate has expired.'),
  ).toBeUndefined();
});
