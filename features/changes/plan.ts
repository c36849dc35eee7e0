import { z } from 'zod';
import { id } from '../../core/common/schemas';
import { type ObjectRef, objectRef } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import { filePath, textEdits } from '../files';
import { check, comparesWithBefore } from './checks';

const MAX_NODES = 500;
const MAX_WAVE = 25;
const MAX_CHECKS = 30;
const MAX_STEPS = 10;
const MAX_FILES = 10;

/**
 * Nocturne's deadline is this much earlier than the device's, so that the last command arrives before the timer fires.
 */
export const TIMER_MARGIN_SECONDS = 15;

export const zonedTime = z.iso.datetime({
  offset: true,
  error: 'Write it like 2030-01-31T02:00:00+01:00, with its offset or Z',
});
const lines = z
  .array(
    z
      .string()
      .max(4000)
      .regex(/^[^\r\n]*$/, 'Give each line as its own item'),
  )
  .max(500)
  .default([]);

const plannedFile = z
  .strictObject({
    path: filePath,
    edits: textEdits.optional().describe('Each `find` must occur exactly once'),
    content: z.string().max(20_000).optional().describe('The whole text, in place of `edits`'),
    mode: z
      .string()
      .regex(/^0?[0-7]{3}$/, 'Write it like "640"')
      .optional()
      .describe('By default it stays, and a new file gets 644'),
  })
  .refine(
    ({ edits, content }) => (edits === undefined) !== (content === undefined),
    'Give either edits or content',
  );
export type PlannedFile = z.output<typeof plannedFile>;

/** What is done to a node, and how it is undone. */
const work = z.object({
  commands: lines.describe('Configuration lines. Nocturne enters the mode, commits and saves'),
  rollback: lines.describe('The lines that undo `commands`'),
  files: z
    .array(plannedFile)
    .max(MAX_FILES)
    .optional()
    .describe('Linux only. Written before `commands`, and restored before `rollback`'),
});
export type Work = z.output<typeof work>;

const step = z.strictObject({
  nodes: z.array(objectRef).min(1).max(MAX_WAVE).describe('Of one platform'),
  ...work.shape,
});

export const changePlan = z.object({
  title: z
    .string()
    .trim()
    .min(1)
    .max(200)
    .regex(/^[^\r\n]*$/, 'It must be one line'),
  description: z.string().trim().max(10_000).default('').describe('Why, and what the risk is'),
  preChecks: z.array(check).max(MAX_CHECKS).default([]),
  ...work.shape,
  postChecks: z.array(check).min(1).max(MAX_CHECKS),
  steps: z
    .array(step)
    .min(1)
    .max(MAX_STEPS)
    .optional()
    .describe('In place of nodes, commands and rollback. Applied in order, and rolled back as a whole'),
  timerMinutes: z
    .int()
    .min(1)
    .max(120)
    .nullable()
    .default(5)
    .describe("The node's rollback timer; null for none"),
  commitTimer: z.boolean().optional().describe('Use the timer of EOS or two-stage VRP too'),
  settleSeconds: z.int().min(0).max(3600).default(30).describe('How long failing post-checks are repeated'),
  save: z.boolean().default(true).describe('Save the configuration once the post-checks pass'),
  window: z
    .strictObject({ from: zonedTime, until: zonedTime })
    .nullable()
    .default(null)
    .describe('When work on a node may start'),
  waves: z
    .array(z.int().min(1).max(MAX_WAVE))
    .min(1)
    .max(10)
    .default([1, 5])
    .describe('Nodes in each wave; the last size repeats'),
  restore: z
    .object({ from: id, to: id })
    .optional()
    .describe('The two backups. Only `draft-restore` sets this'),
  hosts: z
    .object({ withoutShell: z.array(id) })
    .optional()
    .describe('Nocturne sets this. With it, the other Linux and FRR nodes get a timer, and FRR is saved'),
});
export type ChangePlan = z.output<typeof changePlan>;

export const changeDraft = changePlan.omit({ restore: true, hosts: true }).extend({
  nodes: z
    .array(objectRef)
    .max(MAX_NODES)
    .default([])
    .describe('Of one platform, in the order to change them'),
});
export type ChangeDraft = z.output<typeof changeDraft>;

/** Nodes that all get the same commands and the same timer. */
export interface Recipients {
  platform: Platform;
  plan: ChangePlan;
  targets: { id: number }[];
}

/** Returns the conflicts between fields. Each message starts with the name of a field. */
export function planErrors(plan: ChangePlan): string[] {
  const { preChecks, window, timerMinutes, settleSeconds, steps } = plan;
  const stepNodes = steps?.flatMap(({ nodes }) => nodes) ?? [];
  const comparing = preChecks.findIndex(comparesWithBefore);
  const needed = settleSeconds + 2 * TIMER_MARGIN_SECONDS;
  const faults = [
    ...worksOf(plan).map(
      ({ field, work }) =>
        !hasText(work.commands) && !work.files?.length && `${field}commands: Give at least one line`,
    ),
    steps &&
      (hasText([...plan.commands, ...plan.rollback]) || plan.files?.length) &&
      'steps: Put the commands, the rollback and the files inside the steps',
    new Set(stepNodes).size < stepNodes.length && 'steps: A node can be in only one step',
    stepNodes.length > MAX_WAVE && `steps: They can change at most ${MAX_WAVE} nodes in all`,
    comparing >= 0 &&
      `preChecks.${comparing}.expect: Only a post-check can compare with the output before the change`,
    window && new Date(window.from) >= new Date(window.until) && 'window: It must end after it begins',
    plan.commitTimer && timerMinutes === null && 'commitTimer: It needs timerMinutes',
    timerMinutes !== null &&
      timerMinutes * 60 < needed &&
      `timerMinutes: It must be at least ${Math.ceil(needed / 60)} to outlast settleSeconds`,
  ];
  return faults.filter((fault) => typeof fault === 'string');
}

export function hasText(lines: string[]): boolean {
  return lines.some((line) => line.trim() !== '');
}

/** The plan's own work, or that of each step. `field` is the start of its fields' names in a message. */
export function worksOf(plan: ChangePlan): { field: string; work: Work }[] {
  return (
    plan.steps?.map((work, index) => ({ field: `steps.${index}.`, work })) ?? [{ field: '', work: plan }]
  );
}

/** The plan as it applies to one node. A stored plan names its nodes by id. */
export function planFor(plan: ChangePlan, nodeId: number): ChangePlan {
  const own = plan.steps?.find(({ nodes }) => nodes.includes(nodeId));
  return own ? { ...plan, commands: own.commands, rollback: own.rollback, files: own.files } : plan;
}

export function editsFiles(plan: ChangePlan): boolean {
  return worksOf(plan).some(({ work }) => work.files?.length);
}

/** The nodes that checks name. */
export function checkedNodesOf({ preChecks, postChecks }: ChangePlan): ObjectRef[] {
  return [...new Set([...preChecks, ...postChecks].flatMap(({ node }) => node ?? []))];
}

/** The groups of nodes that are changed together: the plan's steps, or else its waves. */
export function wavesOf<Node extends { id: number }>({ steps, waves }: ChangePlan, nodes: Node[]): Node[][] {
  return steps?.map((step) => nodes.filter(({ id }) => step.nodes.includes(id))) ?? inWaves(nodes, waves);
}

export function inWaves<Node>(nodes: Node[], sizes: number[]): Node[][] {
  const waves: Node[][] = [];
  for (let start = 0; start < nodes.length; ) {
    const size = sizes[waves.length] ?? sizes.at(-1) ?? 1;
    waves.push(nodes.slice(start, start + size));
    start += size;
  }
  return waves;
}

export function windowOf({ window }: ChangePlan): { from: Date; until: Date } | undefined {
  return window ? { from: new Date(window.from), until: new Date(window.until) } : undefined;
}
