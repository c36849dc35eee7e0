import fc from 'fast-check';
import { nxaiLiteral } from '../../features/nxai/literal';

test.each([
  ['grep [a]b [/x]', 'grep [·a]b [·/x]'],
  ['ip neigh del 00:ab:cd:01', 'ip neigh del 00:·ab:·cd:01'],
  ['sed s/\\[1// \\', 'sed s/\\·[1// \\·'],
  ['[ -f /etc/motd ] && nc host:22', '[ -f /etc/motd ] && nc host:22'],
])('%s is parted only where Rich would read markup', (command, parted) => {
  expect(nxaiLiteral(command).replaceAll('\u200b', '·')).toBe(parted);
});

test('what is shown reads as the text did, and holds no tag', () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]/\\:ab#@ \n') });
  fc.assert(
    fc.property(text, (given) => {
      expect(nxaiLiteral(given).replaceAll('\u200b', '')).toBe(given);
      expect(`${nxaiLiteral(given)}[`).not.toMatch(/\[[a-z#/@]|\\\[|:\w+:/);
    }),
    { seed: 1 },
  );
});
