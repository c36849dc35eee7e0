import { pluralize } from '../../core/common/text';
import { type Check, describeCheck } from './checks';
import { describeFiles } from './files/render';
import { type Fleet, type Group, groupsOf, variantsOf } from './fleet';
import { type ChangePlan, wavesOf } from './plan';
import { type Procedure, procedureFor } from './procedure';
import { describeSecrets } from './secrets/render';
import { describeTimer } from './timers/render';

/** One part of the plan as people read it. `lines` are commands and checks, to be shown exactly. */
export interface PlanSection {
  heading: string;
  text?: string;
  lines?: string[];
}

type Sections = (PlanSection | false | undefined)[];

export function sectionsOf(plan: ChangePlan, fleet: Fleet, windowMissed = false): PlanSection[] {
  const describe = (check: Check): string =>
    describeCheck(check, fleet.checked.find(({ id }) => id === check.node)?.name);
  const forEachGroup = (sections: (group: Group, procedure: Procedure) => Sections): Sections =>
    groupsOf(plan, fleet).flatMap((whole, index) =>
      variantsOf(whole).flatMap((group, _, variants) => {
        const names = namesOf(group.targets);
        const prefix = plan.steps
          ? `Step ${index + 1} (${names}). `
          : variants.length > 1
            ? `On ${names}. `
            : '';
        return sections(group, procedureFor(group)).map(
          (section) => section && { ...section, heading: prefix + section.heading },
        );
      }),
    );
  const sections: Sections = [
    { heading: 'When', text: describeWindow(plan, windowMissed) },
    describeNodes(plan, fleet),
    describeSecrets(plan, fleet),
    plan.restore && {
      heading: 'Restore',
      text: `The configuration must be that of backup ${plan.restore.from} before, and that of backup ${plan.restore.to} afterwards. Each [secret:…] is sent as the value that this node had there.`,
    },
    {
      heading: 'Pre-checks',
      ...(plan.preChecks.length > 0 ? { lines: plan.preChecks.map(describe) } : { text: 'None.' }),
    },
    ...forEachGroup((group, procedure) => sectionsBeforeChecks(group, procedure, fleet)),
    {
      heading: 'Post-checks',
      text: `Over a new connection, repeated for up to ${pluralize(plan.settleSeconds, 'second')}.`,
      lines: plan.postChecks.map(describe),
    },
    ...forEachGroup(sectionsAfterChecks),
  ];
  return sections.filter((section) => typeof section === 'object');
}

function sectionsBeforeChecks(group: Group, procedure: Procedure, { files = [] }: Fleet): Sections {
  return [
    {
      heading: 'Rollback timer',
      text: describeTimer(group, procedure),
      lines: procedure.timer?.onHost ? undefined : procedure.timer?.arm?.split('\n'),
    },
    Boolean(group.plan.files?.length) && {
      heading: 'Files',
      text: 'Nothing is sent to a node whose file has changed since it was read.',
      lines: describeFiles(group, files),
    },
    procedure.apply !== '' && { heading: 'Apply', lines: procedure.apply.split('\n') },
  ];
}

function sectionsAfterChecks({ plan }: Group, procedure: Procedure): Sections {
  const { rollback } = procedure;
  const onHost = procedure.timer?.onHost;
  const timer = onHost ? undefined : procedure.timer;
  return [
    onHost && { heading: 'If they pass', text: 'The timer is stopped.' },
    timer && { heading: 'If they pass', lines: timer.confirm.split('\n') },
    timer && { heading: 'If they fail', lines: timer.undo.split('\n') },
    {
      heading: `If they fail${timer ? ' and the timer is gone' : onHost ? ', or the timer runs out' : ''}`,
      ...describeRollback(plan, rollback),
    },
    { heading: 'Saving', ...describeSaving(plan, procedure) },
  ];
}

function describeRollback({ files }: ChangePlan, rollback: string): Omit<PlanSection, 'heading'> {
  const lines = rollback ? rollback.split('\n') : undefined;
  if (files?.length)
    return { text: `The files are restored exactly${lines ? ', and then this runs' : ''}.`, lines };
  return lines ? { lines } : { text: 'NO ROLLBACK: nothing more is sent, and a person is told.' };
}

function namesOf(nodes: { name: string }[]): string {
  return nodes.map(({ name }) => name).join(', ');
}

function describeNodes(plan: ChangePlan, { targets }: Fleet): PlanSection {
  const waves = wavesOf(plan, targets);
  const nodes = pluralize(targets.length, 'node');
  if (plan.steps) {
    return {
      heading: 'Nodes',
      text: `${nodes} in ${pluralize(waves.length, 'step')}. The post-checks run after the last step. A failure rolls back every step, the last one first.`,
      lines: waves.map((wave, index) => `Step ${index + 1}: ${namesOf(wave)} (${wave[0]?.platform})`),
    };
  }
  return {
    heading: 'Nodes',
    text: `${nodes} (${targets[0]?.platform}) in ${pluralize(waves.length, 'wave')}. A failure stops those not yet begun.`,
    lines: waves.map((wave, index) => `Wave ${index + 1}: ${namesOf(wave)}`),
  };
}

function describeWindow({ window }: ChangePlan, missed: boolean): string {
  if (!window) return 'As soon as it is approved.';
  if (missed) return `ITS WINDOW ENDED at ${window.until}. If approved now, it begins at once.`;
  return `From ${window.from}. No node is begun after ${window.until}.`;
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
