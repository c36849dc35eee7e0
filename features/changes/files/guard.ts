import { shorten } from '../../../core/common/text';
import type { ChangeJob } from '../job';
import { readFromNode } from '../reading';
import { guardScript } from './scripts';

/** Returns a sentence about the first file that is not as it was when its diff was made. */
export async function findChangedFile(job: ChangeJob): Promise<string | undefined> {
  for (const edit of job.files) {
    const { ok, text } = await readFromNode(job, guardScript(edit));
    if (!ok) return shorten(text.trim(), 300) || `${edit.path} could not be read.`;
  }
  return undefined;
}
