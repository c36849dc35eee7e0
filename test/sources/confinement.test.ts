import { posix } from 'node:path';
import fc from 'fast-check';
import { Refusal } from '../../core/common/errors';
import { urlBelowBase } from '../../features/sources/confine';

const BASE = 'https://tickets.example/api/v2';

test.each([
  ['items', `${BASE}/items`],
  ['/items/7?full=1', `${BASE}/items/7?full=1`],
  ['/files/a b.v1..txt', `${BASE}/files/a%20b.v1..txt`],
  ['/search?prefix=10.0.0.0%2F8&up=..', `${BASE}/search?prefix=10.0.0.0%2F8&up=..`],
  [`${BASE}/items?page=2`, `${BASE}/items?page=2`],
  ['', `${BASE}/`],
])('%s is below the base', (path, url) => expect(urlBelowBase(BASE, path).href).toBe(url));

test.each([
  '../admin',
  'a/./b',
  'a/%2e%2E/%2e%2e/admin',
  '%252e%252e/admin',
  '..;/admin',
  '.. /admin',
  '\uff0e\uff0e/admin',
  '%c0%ae%c0%ae/admin',
  '.\t./admin',
  'a%2F..%2F..%2Fadmin',
  '..\\admin',
  'a%5cb',
  'a%00',
  'a#b',
  '//other.example/api/v2/items',
  'https://other.example/api/v2/items',
  'https://tickets.example@other.example/api/v2/',
  'https://me@tickets.example/api/v2/',
  'https://tickets.example:8443/api/v2/',
  'http://tickets.example/api/v2/items',
  'https://tickets.example/api/v2-admin',
  'items/7?_method=DELETE',
])('%j is refused', (path) => expect(() => urlBelowBase(BASE, path)).toThrow(Refusal));

test('what is allowed stays below the base, however often a server decodes it', () => {
  const pieces = [
    '/',
    '.',
    '..',
    '%2e',
    '%2f',
    '%25',
    '%5c',
    '2e',
    '2f',
    '\\',
    ';',
    '@',
    ':',
    'a',
    '?',
    ' ',
    BASE,
  ];
  const paths = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((parts) => parts.join(''));
  const staysBelow = (path: string) => {
    let url: URL;
    try {
      url = urlBelowBase(BASE, path);
    } catch (error) {
      return error instanceof Refusal;
    }
    const decoded = unescape(unescape(url.pathname))
      .replaceAll('\\', '/')
      .replace(/;[^/]*/g, '');
    return url.origin === 'https://tickets.example' && `${posix.normalize(decoded)}/`.startsWith('/api/v2/');
  };
  fc.assert(fc.property(paths, staysBelow), { seed: 200, numRuns: 3000 });
});
