import type { Platform } from '../../../platforms';
import { classify } from '../classify';

export const WHY_HIDDEN =
  'The output is likely to be a secret without its name, or in another encoding, where redaction cannot find it.';
const INSTEAD =
  'Read whole NAME=value lines with cat or grep, which hides only the secrets. To check that a secret is there, ' +
  'use test -s or wc -c. Run any other commands in a separate call.';
export const HIDDEN_OUTPUT = `[Output hidden. ${WHY_HIDDEN} ${INSTEAD}]`;

const USUAL_ERRORS = /: (No such file or directory|Permission denied|Is a directory|command not found)\r?$/m;

/** One command often goes to many nodes, and classifying a long one takes milliseconds. */
const recent = new Map<string, boolean>();
const MAX_RECENT = 100;

export function printsSecret(platform: Platform | null, command: string): boolean {
  const key = `${platform} ${command}`;
  const prints = recent.get(key) ?? classify(platform, command).printsSecret === true;
  if (recent.size >= MAX_RECENT) recent.clear();
  recent.set(key, prints);
  return prints;
}

/** The output of a command as it may be stored or shown: all of it, or a note in its place. */
export function hideSecretOutput(platform: Platform | null, command: string, output: string): string {
  if (output.trim() === '' || !printsSecret(platform, command)) return output;
  // The rest of the error's line may quote the secret.
  const error = USUAL_ERRORS.exec(output)?.[1];
  return error ? `${HIDDEN_OUTPUT}\n[It reported: ${error}]` : HIDDEN_OUTPUT;
}
