import type { ChangeJob } from '../job';
import { readFromNode } from '../reading';
import { guardScript } from './scripts';

/** Returns a sentence about the first file that is not as it was when its diff was made. */
export async function findChangedFile(job: ChangeJob): Promise<string | undefined> {
  for (const edit of job.files) {
    const { ok } = await readFromNode(job, guardScript(edit));
    if (!ok) return `${edit.path} is not the file that the diff was made from, or can no longer be read.`;
  }
  return undefined;
}
