import { diffLines } from 'diff';
import type { LiveRedactor } from '../../../core/access/redaction';
import { Refusal } from '../../../core/common/errors';
import { replacePlaceholders } from '../../../core/redact';
import { applyEdits, diffForApproval, restoreSecrets } from '../../files';
import type { PlannedFile } from '../plan';
import { withPlaceholders } from '../secrets/filling';
import type { FileEdit } from './scripts';

export interface WorkedOut extends Pick<FileEdit, 'diff' | 'pieces'> {
  /** The file's own secrets that stand in the new lines, by placeholder. */
  secrets: Record<string, string>;
}

/** Edits work on the redacted text, so that a `find` cannot be used to guess a secret. */
export async function workOutEdit(
  { conceal, redact }: Pick<LiveRedactor, 'conceal' | 'redact'>,
  old: string,
  { edits = [], content }: PlannedFile,
  stored: Map<string, string>,
): Promise<WorkedOut> {
  const { text: seen, secrets } = await conceal(old);
  const findable = await Promise.all(
    edits.map(async ({ find, replace }) => ({ find: await withPlaceholders(redact, stored, find), replace })),
  );
  const edited = content ?? applyEdits(seen, findable);
  if (edited.includes('\0')) throw new Refusal('invalid', 'Text cannot hold a NUL character');
  // This refuses a secret of another file, and one that would move to where it is no longer hidden.
  await restoreSecrets(old, edited, conceal);
  const result: WorkedOut = { diff: diffForApproval(seen, edited).trimEnd(), pieces: [], secrets: {} };

  let start = 0;
  for (const { value, added, removed } of diffLines(seen, edited)) {
    const real = replacePlaceholders(value, (placeholder) => {
      const secret = secrets.get(placeholder) ?? placeholder;
      if (added) result.secrets[placeholder] = secret;
      return secret;
    });
    const length = added ? 0 : Buffer.byteLength(real);
    if (!removed) result.pieces.push(added ? value : { start, length });
    start += length;
  }
  return result;
}
