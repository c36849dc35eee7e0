import fc from 'fast-check';
import { createMasker, restore } from '../../core/redact';
import { key } from './cases';

const options = { key, addresses: true, hostNames: ['core-1', 'db.example.com'] };
const masker = createMasker(options);
const kinds = (text) => masker.mask(text).text.replace(/(ip6?|host)-[0-9a-f]{12}/g, '<$1>');

test.each([
  ['ip address 192.0.2.1 255.255.255.0', 'ip address <ip> 255.255.255.0'],
  ['192.0.2.0/24 via 192.0.2.9. 192.0.2.7.443 >', '<ip>/24 via <ip>. <ip>.443 >'],
  ['[2001:db8::1]:22 2001:db8::/32 addr:fe80::1%eth0', '[<ip6>]:22 <ip6>/32 addr:<ip6>%eth0'],
  ['2001:db8:0:1:2:3:4:5 ::ffff:192.0.2.1', '<ip6> ::ffff:<ip>'],
  ['CORE-1# core-1.example.net, core-10, db.example.com.', '<host># <host>, core-10, <host>.'],
  ['"a\\ncore-1\\n192.0.2.1\\n2001:db8::1"', '"a\\n<host>\\n<ip>\\n<ip6>"'],
])('masks %s', (text, result) => {
  expect(kinds(text)).toBe(result);
});

test('leaves times, MAC addresses, OIDs and loopback', () => {
  const text = '03:00:01 00:1b:21:3a:4f:5e 1.3.6.1.2.1.1.5.0 127.0.0.1 ::1 300.1.1.1 std::map';
  expect(masker.mask(text)).toEqual({ text, pairs: {} });
});

test('another worker makes the same aliases, and another key does not', () => {
  const text = 'core-1 192.0.2.1';
  expect(createMasker(options).mask(text)).toEqual(masker.mask(text));
  expect(createMasker({ ...options, key: Buffer.from('other') }).mask(text)).not.toEqual(masker.mask(text));
});

test('restoring gives back the text', () => {
  const part = fc.oneof(
    fc.ipV4(),
    fc.ipV6(),
    fc.constantFrom('core-1', 'Core-1', ' ', '.', ':'),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const { text, pairs } = masker.mask(parts.join(''));
      expect(restore(text, pairs)).toBe(parts.join(''));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
