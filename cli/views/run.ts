import type { ItemOf, ReplyOf } from '../../client';
import { pluralize, shorten } from '../../core/common/text';
import type { Cause } from '../../engine/loop/causes';
import type { SYSTEM_AUTHOR } from '../../engine/loop/transcript';
import { type Column, formatDetails } from '../client';
import { describeCall } from './approval';
import { nonEmptyColumns } from './common';

export type RunJson = ItemOf<'list-runs'>;
export type StepJson = ReplyOf<'get-run'>['steps'][number];
export type CallJson = StepJson['calls'][number];
type Finding = Pick<RunJson, 'explanation' | 'assessment' | 'evidence' | 'causes'>;

const OWN_PROVIDER: typeof SYSTEM_AUTHOR = '[nocturne]';
const PREVIEW_LINES = 8;
const PREVIEW_WIDTH = 200;

/** Every line of a model's or a device's text begins with this, so that none can pass for Nocturne's own. */
export const QUOTE = '  | ';

export function quoted(text: string): string {
  return QUOTE + text.replaceAll('\n', `\n${QUOTE}`);
}

export function evidenceColumn<Item extends Pick<RunJson, 'evidence'>>(): Column<Item> {
  return [
    'Evidence',
    ({ evidence }) => evidence.map(({ type, id, summary }) => `${type} ${id}: ${summary}`).join('\n'),
  ];
}

export function describeCause({ node, component, kind }: Cause): string {
  return `${node}: ${component} (${kind})`;
}

export function findingColumns<Item extends Finding>(): Column<Item>[] {
  const unknown = 'UNKNOWN: the run cited no evidence, so nothing supports its explanation.';
  return [
    ['Assessment', ({ assessment }) => (assessment === 'unknown' ? unknown : null)],
    'explanation',
    ['Causes', ({ causes }) => causes && (causes.map(describeCause).join('\n') || 'Nothing is wrong')],
    evidenceColumn(),
  ];
}

export function outcomeOf({ state, failure, assessment, remark, dryRun }: RunJson): string {
  const notes = [
    failure,
    remark?.replace('-', ' ') ?? (assessment === 'unknown' && 'no evidence'),
    dryRun && 'dry run',
  ].filter(Boolean);
  return notes.length > 0 ? `${state} (${notes.join(', ')})` : state;
}

export function formatRun(run: RunJson): string {
  return formatDetails(
    run,
    nonEmptyColumns(run, [
      ['Run', () => `${run.id}, ${outcomeOf(run)}`],
      ['Of', () => `${run.kind} ${run.subjectId}, iteration ${run.iteration}, as ${run.user}`],
      'replayOf',
      ['Queued', () => run.waitReason],
      ['Retrying', () => (run.waitReason ? null : run.retrying)],
      ...findingColumns<RunJson>(),
      ['Tokens', () => `${run.inputTokens} in (${run.cachedTokens} cached), ${run.outputTokens} out`],
      ['Started', () => run.createdAt],
      ['Ended', () => run.endedAt],
    ]),
  );
}

export function stepHeading({ kind, provider }: Pick<StepJson, 'kind'> & Partial<StepJson>): string {
  if (provider === OWN_PROVIDER) return 'Nocturne';
  return { prompt: 'Prompt', notice: 'Notice', reply: 'Model', compaction: 'Summary so far' }[kind];
}

export function callHeading(call: CallJson): string {
  return `Call ${call.id}: ${describeCall(call)}`;
}

export function stillRunning(callId: number, { nodeName, sentAt }: NonNullable<CallJson['running']>): string {
  return `Call ${callId} is still running on ${nodeName}, since ${sentAt}`;
}

export function callOutcome(call: CallJson): string {
  const { id, status, result, running, recorded, outputLength, durationMs } = call;
  if (running) {
    const lastLines = running.output.split('\n').slice(-PREVIEW_LINES).join('\n');
    return [stillRunning(id, running), lastLines && quoted(lastLines)].filter(Boolean).join('\n');
  }
  const unknown = 'has an UNKNOWN OUTCOME (look at the node, then: nocturne audit ledger --state unknown)';
  const ending = status === 'unknown' ? unknown : status;
  const heading = `Call ${id} ${recorded ? 'was not repeated' : ending}`;
  if (!result) return heading;
  const whole = result.replaceAll('\r\n', '\n').trimEnd();
  const lines = whole.split('\n');
  const preview = lines
    .slice(0, PREVIEW_LINES)
    .map((line) => shorten(line, PREVIEW_WIDTH))
    .join('\n');
  const size = outputLength ? pluralize(outputLength, 'character') : pluralize(lines.length, 'line');
  const more = preview === whole ? '' : `\n  All ${size}: nocturne run output ${id}`;
  return `${heading}${durationMs > 0 ? `, ${durationMs} ms` : ''}\n${quoted(preview)}${more}`;
}

export function describeStep(step: StepJson): string[] {
  const said = step.text ? [`${stepHeading(step)}\n${quoted(step.text.trimEnd())}`] : [];
  return [...said, ...step.calls.flatMap((call) => [callHeading(call), callOutcome(call)])];
}
