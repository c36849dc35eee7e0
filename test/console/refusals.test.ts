import { describeIssue, issuesIn } from '../../console/src/lib/refusals';

const LABELS = new Map([
  ['parent', 'Container'],
  ['username', 'SSH user'],
  ['privateKey', 'Private key'],
  ['steps', 'Steps'],
  ['steps.1.commands', 'Commands'],
  ['freezes.0.cron', 'Starts'],
]);

test.each([
  ['parentId: Oslo cannot be moved into itself', ['Container: Oslo cannot be moved into itself']],
  ['ssh.username: Too small: expected string to have >=1 characters', ['SSH user: It cannot be empty']],
  ['steps.1.commands.2: It must be one line', ['Commands, entry 3: It must be one line']],
  ['freezes.0.cron: Not valid', ['Freeze 1, Starts: Not valid']],
  ['passphrase: there is no privateKey to unlock', ['Passphrase: there is no "Private key" to unlock']],
  [
    'maxRunTokens: Too big: expected number to be <=9; actionIds.0: Unknown; try another',
    ['Max run tokens: It must be at most 9', 'Action 1: Unknown; try another'],
  ],
  ['web-1: Linux has no console port', ['web-1: Linux has no console port']],
])('the refusal "%s" is shown in words', (reason, shown) => {
  expect(issuesIn(reason).map((issue) => describeIssue(issue, LABELS))).toEqual(shown);
});
