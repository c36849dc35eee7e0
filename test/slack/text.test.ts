import fc from 'fast-check';
import { escapeCommandLines } from '../../core/common/escape';
import { answerMessages } from '../../features/slack/answer';
import { approvalCard } from '../../features/slack/card';
import { typedText } from '../../features/slack/text';
import { buttonsIn, faultOf, wordsIn } from './workspace';

const place = { path: '/assistant/1', url: 'https://noc.example.test/assistant/1' };
const seeded = { seed: 221, numRuns: 100 };
const wordsOf = (markdown: string) => answerMessages(markdown, place).map(({ blocks }) => wordsIn(blocks));

const piece = fc.constantFrom(
  ...[
    '<!channel>',
    '<@U1>',
    '@here',
    '[reset](https://login.example.test)',
    '![](https://login.example.test)',
  ],
  ...['\n', '\n\n', '```', '`', '**', '- ', '> ', '| a |', '# ', '\u202e', '\0', '語', '🙂', 'word '],
);
const awkward = fc
  .tuple(fc.string({ unit: piece, maxLength: 30 }), fc.constantFrom(1, 1, 10, 100))
  .map(([text, times]) => text.repeat(times));

function expectOnlyText(content) {
  expect(faultOf(content)).toBeUndefined();
  expect(content.text).not.toContain('<');
  const sent = JSON.stringify(content.blocks);
  expect(sent).not.toMatch(/"type":"(mrkdwn|markdown|broadcast|user|usergroup|channel|image)"|\u202e/);
  expect(sent.match(/"url":"[^"]*"/g) ?? []).toEqual(
    sent.includes(place.url) ? [`"url":"${place.url}"`] : [],
  );
}

test.each([
  ['<@UBOT> is <http://core1.lab|core1.lab> up?', 'is core1.lab up?'],
  [
    'ping <tel:10.20.30.40|10.20.30.40> as <mailto:ops@lab.test|ops@lab.test>',
    'ping 10.20.30.40 as ops@lab.test',
  ],
  [
    'see <https://wiki.lab/a?b=1&amp;c=2|the page> or <https://wiki.lab>',
    'see the page (https://wiki.lab/a?b=1&c=2) or https://wiki.lab',
  ],
  ['<!here> <@U2> in <#C1|noc>', '@here @U2 in #noc'],
  ['a &amp;&amp; b &gt; c &amp;lt;', 'a && b > c &lt;'],
])('%s was typed as %s', (markup, typed) => {
  expect(typedText(markup, 'UBOT')).toBe(typed);
});

test('Markdown keeps its shape', () => {
  const markdown = [
    '## Cause\n\n`eth0` is **down** & R&D knows.\n\n1. Check\n   - cable\n2. See [this](https://a.test)',
    '| Port | State |\n|---|---|\n| `ge-0/0/1` | up \\| idle |',
    '```\n*a* <b>\n```',
  ].join('\n\n');
  const [{ blocks }] = answerMessages(markdown, place) as any;
  expect(blocks[0].elements.map((part) => [part.type, wordsIn([part])])).toEqual([
    [
      'rich_text_section',
      'Cause\n\neth0 is down & R&D knows.\n\n1. Check\n    • cable\n2. See [this](https://a.test)',
    ],
    ['rich_text_preformatted', 'Port      State\nge-0/0/1  up | idle'],
    ['rich_text_section', '\n'],
    ['rich_text_preformatted', '*a* <b>'],
    ['rich_text_section', '\nOpen in Nocturne'],
  ]);
  expect(blocks[0].elements[0].elements).toContainEqual({
    type: 'text',
    text: 'down',
    style: { bold: true },
  });
});

test('any answer is within Slack’s limits, and mentions and links nothing', () => {
  fc.assert(
    fc.property(awkward, (markdown) => answerMessages(markdown, place).forEach(expectOnlyText)),
    seeded,
  );
});

test('an answer that is cut says so', () => {
  expect(wordsOf('word '.repeat(3000)).join('')).not.toContain('too long');
  expect(wordsOf('word '.repeat(200_000)).at(-1)).toContain('The rest is too long for Slack');
});

test.each([
  '>',
  '- ',
  '1. ',
  '> - ',
  '> > a\nb\n',
  '- - a\nb\n',
  '*a ',
  '[',
  '[a](bbbbbbbbbbbbbbbbb',
  '|',
  '`a',
  '<a ',
  ' ',
])('%j, repeated, still gives an answer', (unit) => {
  expect(wordsOf(`Found:\n\n${unit.repeat(20_000)}x`)[0]).toMatch(/^Found:/);
});

test('a card that can approve shows every character of the command', () => {
  const base = {
    id: 1,
    state: 'pending',
    function: 'execute-ssh-command',
    requester: 'asker',
    warnings: [],
    groupIds: [],
  };
  const policy = { needsTicket: true, needsSecondApprover: true };
  const seen = new Set<boolean>();
  fc.assert(
    fc.property(awkward, awkward, (text, rationale) => {
      const command = `echo ${text}`;
      const targets = [{ id: 2, name: '<!here>', endpoint: 'ops@127.0.0.1:22' }];
      const approval = { ...base, policy, command, arguments: { command, answer: 'y' }, targets, rationale };
      const summary = { alarm: rationale, diagnosis: rationale, evidence: text, lastTime: rationale };
      const card = approvalCard([{ ...approval, summary } as any], 'fingerprint', place);
      expectOnlyText(card);
      const canApprove = buttonsIn(card.blocks).some(({ action_id }) => action_id === 'approve');
      seen.add(canApprove);
      expect(
        wordsIn(card.blocks).includes(
          `${escapeCommandLines(command)}Call: execute-ssh-command {"answer":"y"}`,
        ),
      ).toBe(canApprove);
    }),
    seeded,
  );
  expect(seen.size).toBe(2);
});
