import { Refusal } from '../../core/common/errors';
import { findNode, findNodes } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import { containsPlaceholder } from '../../core/redact';
import { idsOf } from '../../engine/gate/checks';
import type { Context } from '../../engine/gate/operation';
import { requireNoSecret } from '../scripts';
import type { Check } from './checks';
import { textsOf } from './files/validate';
import { groupsOf, resolveFleet } from './fleet';
import type { ChangeDraft, ChangePlan } from './plan';
import { findHostsWithoutShell } from './timers/shells';
import { validatePlan } from './validate-plan';

/** Checks a plan that a person or a model wrote, and returns it as it is stored. */
export async function acceptDraft(
  context: Context,
  { nodes, ...given }: ChangeDraft,
): Promise<{ plan: ChangePlan; nodeIds: number[] }> {
  const { db, actor, redact } = context;
  if (given.steps && nodes.length > 0) throw new Refusal('invalid', 'nodes: Put the nodes inside the steps');
  const plan = await withNodeIds(context, given);
  const fleet = await resolveFleet(db, actor, plan.steps?.flatMap((step) => step.nodes) ?? nodes, plan);
  const textOf = ({ command, value = '', extract = '' }: Check): string[] => [
    command,
    String(value),
    extract,
  ];
  for (const { field, platform, plan: own } of groupsOf(plan, fleet)) {
    for (const part of ['commands', 'rollback'] as const)
      await refuseSecrets(context, platform, field + part, own[part]);
    // An edit may keep a placeholder of the file's own. That is checked when the file is read.
    await requireNoSecret(context, `${field}files`, own.files?.flatMap(textsOf).join('\n') ?? '');
    for (const part of ['preChecks', 'postChecks'] as const)
      await refuseSecrets(context, platform, part, own[part].flatMap(textOf));
  }
  await validatePlan(db, fleet, plan);
  plan.hosts = await findHostsWithoutShell(context, plan, fleet);
  // The timer's own script makes a command longer.
  if (plan.hosts) await validatePlan(db, fleet, plan);
  return {
    plan: { ...plan, title: await redact(plan.title), description: await redact(plan.description) },
    nodeIds: idsOf(fleet.targets),
  };
}

/** A name could later belong to another node, so the stored plan holds ids. */
async function withNodeIds({ db, actor }: Context, given: ChangePlan): Promise<ChangePlan> {
  const plan = structuredClone(given);
  for (const step of plan.steps ?? [])
    step.nodes = (await findNodes(db, actor, step.nodes)).map(({ id }) => id);
  for (const check of [...plan.preChecks, ...plan.postChecks]) {
    if (check.node !== undefined) check.node = (await findNode(db, actor, check.node)).id;
  }
  return plan;
}

async function refuseSecrets(
  { redact }: Context,
  platform: Platform,
  field: string,
  lines: string[],
): Promise<void> {
  const text = lines.join('\n');
  await requireNoSecret({ redact: (whole) => redact(whole, platform) }, field, text);
  if (containsPlaceholder(text))
    throw new Refusal('invalid', `${field}: A placeholder for a secret cannot be part of a plan`);
}
