import { memo, type ReactNode } from 'react';
import type { SYSTEM_AUTHOR } from '../../../engine/loop/transcript';
import type { Step } from '../api/types';
import { formatCount, formatMs, formatTime } from '../lib/format';
import { CallRow } from './CallRow';
import { Markdown } from './Markdown';

const SPEAKERS: Record<Step['kind'], string> = {
  prompt: 'Prompt',
  notice: 'Notice',
  reply: 'Model',
  compaction: 'Summary of the earlier steps',
};
const FOLD_LENGTH = 600;

/**
 * The provider name on replies that Nocturne wrote itself: a script's step, or the step that makes an
 * approved call.
 */
const OWN_PROVIDER: typeof SYSTEM_AUTHOR = '[nocturne]';

function costOf({ provider, model, usage, durationMs }: Step): string {
  // A reply that was stopped has no model, and its usage is not known.
  if (provider === OWN_PROVIDER || !model) return '';
  const cached = usage?.cachedTokens ? ` (${formatCount(usage.cachedTokens)} cached)` : '';
  const tokens =
    usage && `${formatCount(usage.inputTokens)} in${cached}, ${formatCount(usage.outputTokens)} out`;
  return [model, durationMs !== null && formatMs(durationMs), tokens].filter(Boolean).join(' · ');
}

/** A message to the model is shown as plain text, and is collapsed when it is long. */
function Told({ text }: { text: string }): ReactNode {
  if (text.length <= FOLD_LENGTH) return <p className="told">{text}</p>;
  return (
    <details className="told">
      <summary>{text.slice(0, 160).replaceAll('\n', ' ')}…</summary>
      {text}
    </details>
  );
}

const StepView = memo(function StepView({ step }: { step: Step }): ReactNode {
  return (
    <li className="step" data-kind={step.kind}>
      <div className="step-head">
        <strong>{step.provider === OWN_PROVIDER ? 'Nocturne' : SPEAKERS[step.kind]}</strong>
        <time dateTime={step.createdAt} title={formatTime(step.createdAt)}>
          {new Date(step.createdAt).toLocaleTimeString()}
        </time>
        <span>{costOf(step)}</span>
      </div>
      {step.text && (step.kind === 'reply' ? <Markdown text={step.text} /> : <Told text={step.text} />)}
      {step.calls.map((call) => (
        <CallRow key={call.id} call={call} />
      ))}
    </li>
  );
});

/** A run's steps, and after them the reply that is being written. `useRun` supplies both. */
export function Transcript({ steps, draft }: { steps: Step[]; draft?: string }): ReactNode {
  return (
    <ol className="transcript">
      {steps.map((step) => (
        <StepView key={step.position} step={step} />
      ))}
      {draft && (
        <li className="step" data-kind="reply">
          <div className="step-head">
            <strong>{SPEAKERS.reply}</strong> <span>writing…</span>
          </div>
          <Markdown text={draft} />
        </li>
      )}
    </ol>
  );
}
