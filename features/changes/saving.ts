import type { Saving } from '../../core/platforms/types/cli';
import { ClaimDenied } from '../../engine/gate/errors';
import { withoutTimestamps } from '../inventory';
import { describeSetback } from './forward';
import { type ChangeJob, isLost, loadPhaseEntries, type StepResult } from './job';
import { NodeError, readConfiguration, readFromNode, withRetries } from './reading';
import { sendOnce, settleByReading } from './writing';

/** What a device writes differently in its saved configuration: comments, headers, and the bodies of certificates. */
const NOT_CONFIGURATION =
  /^(?:[!#].*|Using \d+ out of .*|Uncompressed configuration .*|end|quit|(?:[0-9A-F]{8} )*[0-9A-F]{2,8}|)$/;
const CERTIFICATE_FILE = /^(certificate .*) nvram:\S+$/;

export function sameConfiguration(one: string, other: string, implied?: RegExp): boolean {
  return statementsOf(one, implied) === statementsOf(other, implied);
}

function statementsOf(text: string, implied?: RegExp): string {
  const lines = withoutTimestamps(text)
    .split('\n')
    .map((line) => line.trim());
  return lines
    .filter((line) => !NOT_CONFIGURATION.test(line) && !implied?.test(line))
    .map((line) => line.replace(CERTIFICATE_FILE, '$1'))
    .join('\n');
}

/** The change is already confirmed. If this step fails, the change stays in place but is not saved. */
export async function save(job: ChangeJob): Promise<StepResult> {
  const { saving, cleanUp } = job.procedure;
  if (cleanUp) return removeLeftovers(job, cleanUp);
  if (saving === 'not-needed') return { step: 'done' };
  if (!job.change.plan.save) return unsaved('The plan says not to save.');
  if (saving === 'by-hand') return unsaved('Nocturne does not save on this platform.');
  try {
    const obstacle = await saveUnlessEdited(job, saving);
    return obstacle ? unsaved(obstacle) : { step: 'done', note: 'Saved.' };
  } catch (error) {
    if (!(error instanceof NodeError || error instanceof ClaimDenied)) throw error;
    return unsaved(error.message);
  }
}

async function removeLeftovers(job: ChangeJob, command: string): Promise<StepResult> {
  const entry = await sendOnce(job, { phase: 'save', command }).catch((error: unknown) => {
    if (!(error instanceof NodeError || error instanceof ClaimDenied)) throw error;
  });
  if (entry?.state === 'done' || job.files.length === 0) return { step: 'done' };
  return {
    step: 'done',
    note: 'The original of each file may still be beside it, in a folder named .nocturne-*.',
  };
}

function unsaved(why: string): StepResult {
  return { step: 'done', unsaved: true, note: `Not saved. ${why}` };
}

/** Returns why the configuration was not saved, or undefined if it was. */
async function saveUnlessEdited(
  job: ChangeJob,
  { save: lines, showSaved, implied, mayFailSilently }: Saving,
): Promise<string | undefined> {
  const { before = '', after = '' } = job.snapshots;
  const isSaved = async (configuration: string): Promise<boolean> => {
    const { ok, text } = await withRetries(job, () => readFromNode(job, showSaved));
    if (!ok || text.trim() === '')
      throw new NodeError(`The saved configuration could not be read, so unsaved edits cannot be seen.`);
    return sameConfiguration(text, configuration, implied);
  };

  if (!(await loadPhaseEntries(job)).save) {
    if (!(await isSaved(before))) {
      const savedMeanwhile = await isSaved(after);
      return savedMeanwhile
        ? undefined
        : 'The node has unsaved edits from before this change, which saving would keep.';
    }
    if ((await withRetries(job, () => readConfiguration(job))) !== after)
      return 'Someone else has edited the node since this change was applied.';
  }
  const entry = await sendOnce(job, { phase: 'save', command: lines.join('\n') });
  if (!isLost(entry)) {
    const worked = entry.state === 'done' && (!mayFailSilently || (await isSaved(after)));
    return worked ? undefined : describeSetback('Saving', entry);
  }

  const saved = await isSaved(after);
  await settleByReading(
    job,
    entry,
    saved,
    `The saved configuration was found ${saved ? 'with' : 'without'} the change.`,
  );
  return saved ? undefined : describeSetback('Saving', entry);
}
