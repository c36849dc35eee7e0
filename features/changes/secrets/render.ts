import { SECRET_REFERENCE } from '../../../core/redact';
import { type Fleet, groupsOf } from '../fleet';
import type { ChangePlan } from '../plan';

/**
 * No rule can tell a safe place for a secret from one where the author could read it, so the approver sees every
 * place. The time of each value is part of the text, so that a new value voids the approval.
 */
export function describeSecrets(
  plan: ChangePlan,
  fleet: Fleet,
): { heading: string; text: string; lines: string[] } | undefined {
  if (fleet.secrets.length === 0) return undefined;
  const groups = groupsOf(plan, fleet);
  const places = groups.flatMap(({ plan: { commands, rollback, files = [] } }) => [
    ...commands,
    ...rollback,
    ...files.flatMap(({ path, content, edits = [] }) =>
      [content ?? '', ...edits.map(({ replace }) => replace)]
        .flatMap((text) => text.split('\n'))
        .filter(hasReference)
        .map((line) => `${path}: ${line}`),
    ),
  ]);
  const onLinux = groups.some(({ platform }) => platform === 'linux')
    ? ' On Linux, any command of the plan can copy a secret elsewhere. Local users can see it in the process list if it is an argument of a program, or if the login has a restricted shell.'
    : '';
  return {
    heading: 'Secrets',
    text: `THIS PLAN SENDS STORED SECRETS. Its author, and anyone else who can reach the places below, may be able to read them there. Check that each is the right place.${onLinux}`,
    lines: [
      ...fleet.secrets.map(({ name, updatedAt }) => `${name}, as set at ${updatedAt.toISOString()}`),
      ...new Set(places.filter(hasReference).map((line) => `Goes into: ${line.trim()}`)),
    ],
  };
}

function hasReference(line: string): boolean {
  return line.search(SECRET_REFERENCE) >= 0;
}
