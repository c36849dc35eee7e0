import fc from 'fast-check';
import { asMac } from '../../core/common/network-names';
import { readDates, readIp } from '../../features/assets/spellings';

test.each([
  '00:1B:0C:AA:BB:0F',
  '00-1b-0c-aa-bb-0f',
  '001b.0caa.bb0f',
  '001b-0caa-bb0f',
  '001b0c-aabb0f',
  '001B0CAABB0F',
  '00 1B 0C AA BB 0F',
  '0:1b:c:aa:bb:f',
])('%s is a MAC address', (text) => {
  expect(asMac(text)).toBe('00:1b:0c:aa:bb:0f');
});

test.each(['', '00:1b:0c:aa:bb', '00:1b:0c:aa:bb:0g', '00::0c:aa:bb:0f', '1b.caa.bb0f', '192.168.100.200'])(
  '"%s" is no MAC address',
  (text) => expect(asMac(text)).toBeUndefined(),
);

test.each([
  ['192.0.2.10', '192.0.2.10'],
  ['192.000.002.010', '192.0.2.10'],
  ['192.0.2.10/24', '192.0.2.10'],
  ['2001:0DB8:0:0:0:0:0:0001', '2001:db8::1'],
  ['[2001:db8::1]', '2001:db8::1'],
  ['2001:db8::1/64', '2001:db8::1'],
  ['192.0.2', undefined],
  ['192.0.2.256', undefined],
  ['192.0.2.1/192.0.2.2', undefined],
  ['192.0.2.1:22', undefined],
  ['core-1', undefined],
])('the IP address %s is %s', (text, address) => {
  expect(readIp(text)).toBe(address);
});

test.each([
  '2029-03-25',
  '2029/3/25',
  '20290325',
  '25.03.2029',
  '25. 3. 2029',
  '25/3/2029',
  '03/25/2029',
  '25-MAR-2029',
  'March 25th, 2029',
  '25th of March 2029',
  'Sun, 25 Mar 2029',
  '2029-03-25T23:30:00-05:00',
  '3/25/2029 12:00 AM',
])('%s is one day', (text) => {
  expect(readDates(text)).toEqual(['2029-03-25']);
});

test.each(['2029-02-29', '31/04/2029', '25/03/29', '2029-25-03', 'March 2029', '5 Ju 2029', '47202', 'soon'])(
  '%s is no date',
  (text) => expect(readDates(text)).toEqual([]),
);

test('a date in digits always has its true day among its readings, and another only if the two can be swapped', () => {
  const dates = fc.date({ min: new Date('1990-01-01'), max: new Date('2090-01-01'), noInvalidDate: true });
  const property = fc.property(
    dates,
    fc.constantFrom('/', '.', '-'),
    fc.boolean(),
    (date, separator, dayFirst) => {
      const iso = date.toISOString().slice(0, 10);
      const [year, month, day] = iso.split('-').map(Number);
      const readings = readDates((dayFirst ? [day, month, year] : [month, day, year]).join(separator));
      expect(readings).toContain(iso);
      expect(readings).toHaveLength(day <= 12 && day !== month ? 2 : 1);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
