import fc from 'fast-check';
import { principalName } from '../../core/access/principals';
import { groupsIn, nameFor } from '../../features/sign-on/claims';
import { returnAddress } from '../../features/sign-on/return-address';
import { signOnInput } from '../../features/sign-on/settings';

const HOME = 'https://noc.example.test/';
const seeded = { seed: 220, numRuns: 500 };

test('a return address keeps its path and query', () => {
  expect(returnAddress(HOME, '/approvals/7?tab=evidence').href).toBe(`${HOME}approvals/7?tab=evidence`);
});

test('no return address leaves the site', () => {
  const piece = fc.constantFrom(
    ...['/', '\\', '.', '..', '@', ':', '\t', '\n', '%2f', '#', 'https:', 'http:', 'blob:', 'javascript:'],
    ...['other.test', 'noc.example.test', HOME],
  );
  fc.assert(
    fc.property(fc.string({ unit: piece }), (wanted) => {
      const { protocol, host, username } = returnAddress(HOME, wanted);
      expect([protocol, host, username]).toEqual(['https:', 'noc.example.test', '']);
    }),
    seeded,
  );
});

test.each([
  [{ groups: ['a', 7, null, 'b'] }, 'groups', ['a', 'b']],
  [{ groups: 'a, b' }, 'groups', ['a, b']],
  [{ realm_access: { roles: ['a'] } }, 'realm_access.roles', ['a']],
  [{ 'https://example.test/groups': ['a'] }, 'https://example.test/groups', ['a']],
  [{ realm_access: null }, 'realm_access.roles', []],
  [{}, 'constructor.name', []],
])('the groups in %j at %s', (claims, path, groups) => {
  expect(groupsIn(claims, path)).toEqual(groups);
});

test('any claims give a name that a user may have, with room for a number', () => {
  expect(nameFor({ preferred_username: 'Équipe de nuit' })).toBe('Equipe-de-nuit');
  expect(nameFor({ preferred_username: '夜勤', email: 'night@example.test' })).toBe('night@example.test');
  const value = fc.oneof(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), fc.jsonValue());
  fc.assert(
    fc.property(fc.record({ preferred_username: value, email: value, name: value }), (claims) => {
      expect(principalName.safeParse(`${nameFor(claims)}-99999`).success).toBe(true);
    }),
    seeded,
  );
});

test.each([
  'http://id.example.test',
  'http://127.0.0.1.example.test',
  'https://id.example.test/.well-known/openid-configuration',
])('%s is refused as an issuer', (issuer) => {
  const { error } = signOnInput.safeParse({ issuer, clientId: 'nocturne', mappings: [] });
  expect(error?.issues.map(({ path }) => path)).toEqual([['issuer']]);
});
