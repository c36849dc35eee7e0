import type { Dialogue, Limits } from './dialogue';

export async function hasUncommitted(dialogue: Dialogue, limits: Limits): Promise<boolean> {
  const pending = dialogue.cli.candidate?.pending;
  if (!pending) return false;
  if (pending instanceof RegExp) return pending.test(dialogue.prompt);
  let differences = '';
  for (const command of pending) differences = (await dialogue.say(command, limits)).output;
  return differences !== '';
}

/** Leaves any submode. Returns what the user must be told when that meant giving up uncommitted changes. */
export async function returnHome(dialogue: Dialogue, limits: Limits): Promise<string | undefined> {
  const { submode, candidate } = dialogue.cli;
  if (!submode || !dialogue.inSubmode) return undefined;
  let notice: string | undefined;
  if (candidate && (await hasUncommitted(dialogue, limits))) {
    const reply = await dialogue.say(candidate.discard, limits);
    if (reply.failed || reply.end !== 'prompt') return LEFT_BEHIND;
    notice = 'Not applied: the changes that were not committed have been discarded.';
  }
  if (dialogue.inSubmode) await dialogue.say(submode.leave, limits);
  return notice;
}

export const LEFT_BEHIND =
  'Uncommitted changes, if any, are not applied and could not be discarded. Check the candidate configuration.';
