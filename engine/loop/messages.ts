import { shorten } from '../../core/common/text';
import { isSuccessful } from '../gate/calls';
import type { Message } from '../providers/types';
import { LOAD_SKILL } from './report';
import type { Compaction, Step, StepCall } from './transcript';

export function latestCompaction(steps: Step[]): (Step & Compaction) | undefined {
  return steps.findLast((step) => step.kind === 'compaction');
}

export function loadedSkills(steps: Step[]): string[] {
  return steps.flatMap(({ calls }) => calls.filter(loadsSkill).map((call) => String(call.arguments.name)));
}

function loadsSkill({ name, status }: StepCall): boolean {
  return name === LOAD_SKILL && status === 'done';
}

/** Builds the messages for the model. Earlier messages change only after a compaction or a skill load. */
export function toMessages(steps: Step[]): Message[] {
  const compaction = latestCompaction(steps);
  const compactedAt = compaction ? steps.indexOf(compaction) : -1;
  // A signed thinking block is only valid while everything before it is unchanged.
  const prefixChangedAt = Math.max(
    compactedAt,
    steps.findLastIndex((step) => ('newPreamble' in step && step.newPreamble) || step.calls.some(loadsSkill)),
  );

  const messages = steps.flatMap((step, index) => {
    if (index < (compaction?.keepFrom ?? 0)) return [];
    const maxLength = compaction && index < compactedAt ? compaction.maxLength : Infinity;
    return messagesOf(step, maxLength, index > prefixChangedAt);
  });
  if (!compaction?.summary) return messages;
  return [{ role: 'user', text: withContext(compaction.summary, compaction.context) }, ...messages];
}

function withContext(text: string, context?: string): string {
  return context ? `${text}\n\n[Nocturne] ${context}` : text;
}

/** A call and its results come from one step, so they are kept or dropped together. */
export function messagesOf(step: Step, maxLength: number, withNative: boolean): Message[] {
  switch (step.kind) {
    case 'compaction':
      return [];
    case 'prompt':
      return [
        {
          role: 'user',
          text: withContext(withContext(step.text, step.context), briefingOf(step, maxLength)),
        },
      ];
    case 'notice':
      return [{ role: 'user', text: `[Nocturne] ${step.text}` }];
    case 'reply': {
      if (step.calls.length === 0 && step.text.trim() === '') return [];
      const calls = step.calls.map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
      const native = withNative ? step.native : undefined;
      const results = step.calls.map((call) => resultOf(call, maxLength));
      return [{ role: 'assistant', text: shorten(step.text, maxLength), calls, native }, ...results];
    }
  }
}

const BRIEFING = `Briefing. These calls were made for you just now. Cite them like your own, and do not read again what they checked.
People are waiting. If the faults that were seen explain every symptom, finish at once, without confirming them or looking for more. Otherwise make all the reads that you need in one reply: repeat the failing request from its source, and read the service's error log and changed files. If that shows nothing wrong, say so and finish.`;

/** The results of the calls that were made before the model's first request. Those with nothing to say are left out. */
function briefingOf({ calls }: Step, maxLength: number): string | undefined {
  const results = calls.filter(({ result }) => result).map((call) => resultOf(call, maxLength).text);
  return results.length > 0 ? [BRIEFING, ...results].join('\n') : undefined;
}

function resultOf({ id, name, status, result }: StepCall, maxLength: number): Message {
  const whole = result ?? 'Interrupted, outcome unknown.';
  const text =
    whole.length > maxLength
      ? `${shorten(whole, maxLength)}\n[Cut to fit. read-output has the rest.]`
      : whole;
  return {
    role: 'tool',
    callId: id,
    name,
    isError: !isSuccessful(status),
    text: asData(text, ` call="${id}" status="${status}"`),
  };
}

/** Wraps untrusted text from a device, log or alert in <data> tags, and escapes any closing tag inside it. */
export function asData(text: string, attributes = ''): string {
  return `<data${attributes}>\n${text.replace(/<(?=\s{0,8}\/\s{0,8}data\b)/gi, '&lt;')}\n</data>`;
}
