import type { Dialogue, DialogueLimits } from './dialogue';

export function promptShowsUncommitted({ cli, prompt }: Dialogue): boolean {
  return cli.candidate?.pending instanceof RegExp && cli.candidate.pending.test(prompt);
}

export async function hasUncommitted(dialogue: Dialogue, limits: DialogueLimits): Promise<boolean> {
  const pending = dialogue.cli.candidate?.pending;
  if (!Array.isArray(pending)) return promptShowsUncommitted(dialogue);
  let differences = '';
  for (const command of pending) differences = (await dialogue.say(command, limits)).output;
  return differences !== '';
}

/**
 * Leaves any submode. Returns what the user must be told when that meant giving up uncommitted changes.
 * Right after a commit, whatever a shared candidate holds is someone else's.
 */
export async function returnHome(
  dialogue: Dialogue,
  justCommitted: boolean,
  limits: DialogueLimits,
): Promise<string | undefined> {
  const { submode, candidate } = dialogue.cli;
  if (!submode || !dialogue.inSubmode) return undefined;
  let notice: string | undefined;
  if (candidate && !justCommitted && (await hasUncommitted(dialogue, limits))) {
    const reply = await dialogue.say(candidate.discard, limits);
    if (reply.failed || reply.end !== 'prompt') return LEFT_BEHIND;
    notice = 'Not applied: the changes that were not committed have been discarded.';
  }
  if (dialogue.inSubmode) await dialogue.say(submode.leave, limits);
  return notice;
}

export const LEFT_BEHIND =
  'Uncommitted changes, if any, are not applied and could not be discarded. Check the candidate configuration.';
