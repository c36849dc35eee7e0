import { pluralize } from '../../core/common/text';
import { definitionOf, isInteractive } from '../../core/platforms';
import { describeCheck } from './checks';
import { type ChangePlan, inWaves } from './plan';
import { type Procedure, procedureFor } from './procedure';
import type { Fleet } from './validate-plan';

/** One part of the plan as people read it. `lines` are commands and checks, to be shown exactly. */
export interface PlanSection {
  heading: string;
  text?: string;
  lines?: string[];
}

export function sectionsOf(plan: ChangePlan, fleet: Fleet, windowMissed = false): PlanSection[] {
  const procedure = procedureFor(fleet.platform, plan);
  const { timer } = procedure;
  const waves = inWaves(fleet.targets, plan.waves);
  const sections: (PlanSection | false | undefined)[] = [
    { heading: 'When', text: describeWindow(plan, windowMissed) },
    {
      heading: 'Nodes',
      text: `${pluralize(fleet.targets.length, 'node')} (${fleet.platform}) in ${pluralize(waves.length, 'wave')}. A failure stops those not yet begun.`,
      lines: waves.map((wave, index) => `Wave ${index + 1}: ${wave.map(({ name }) => name).join(', ')}`),
    },
    {
      heading: 'Pre-checks',
      ...(plan.preChecks.length > 0 ? { lines: plan.preChecks.map(describeCheck) } : { text: 'None.' }),
    },
    { heading: 'Rollback timer', text: describeTimer(fleet, procedure), lines: timer?.arm?.split('\n') },
    { heading: 'Apply', lines: procedure.apply.split('\n') },
    {
      heading: 'Post-checks',
      text: `Over a new connection, repeated for up to ${pluralize(plan.settleSeconds, 'second')}.`,
      lines: plan.postChecks.map(describeCheck),
    },
    timer && { heading: 'If they pass', lines: timer.confirm.split('\n') },
    timer && { heading: 'If they fail', lines: timer.undo.split('\n') },
    {
      heading: timer ? 'If they fail and the timer is gone' : 'If they fail',
      lines: procedure.rollback.split('\n'),
    },
    { heading: 'Saving', ...describeSaving(plan, procedure) },
  ];
  return sections.filter((section) => typeof section === 'object');
}

function describeWindow({ window }: ChangePlan, missed: boolean): string {
  if (!window) return 'As soon as it is approved.';
  if (missed) return `ITS WINDOW ENDED at ${window.until}. If approved now, it begins at once.`;
  return `From ${window.from}. No node is begun after ${window.until}.`;
}

export function describeTimer({ platform }: Fleet, { timer }: Procedure): string {
  if (timer)
    return `The device undoes the change by itself after ${pluralize(timer.minutes, 'minute')}, unless it is confirmed.`;
  const hasOne = isInteractive(platform) && definitionOf(platform).cli.changing.timer;
  const cause = hasOne ? 'NO TIMER: this plan turns it off' : `NO TIMER on this platform (${platform})`;
  return `${cause}. If the change cuts off access, nothing undoes it.`;
}

export function describeSaving({ save }: ChangePlan, { saving }: Procedure): Omit<PlanSection, 'heading'> {
  if (saving === 'not-needed') return { text: 'This platform has no separate save: what is applied stays.' };
  if (!save) return { text: 'NOT SAVED: a reload loses the change. The node is flagged.' };
  if (saving === 'by-hand')
    return {
      text: "NOT SAVED: Nocturne cannot see others' unsaved edits on this platform. The node is flagged.",
    };
  return {
    text: 'Saved after the post-checks pass, unless the node has unsaved edits of someone else; it is then flagged.',
    lines: saving.save,
  };
}

/** The text of the approval. Lines from the plan are indented, so that they cannot be mistaken for headings. */
export function renderPlan(heading: string, sections: PlanSection[]): string {
  const parts = sections.map(({ heading, text, lines = [] }) =>
    [
      text ? `${heading}: ${text}` : `${heading}:`,
      ...lines.map((line) => `    ${line.replaceAll('\n', '\n    ')}`),
    ].join('\n'),
  );
  return [heading, ...parts].join('\n\n');
}
