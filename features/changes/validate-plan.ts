import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { describeEndpoints, validateCommand } from '../../core/devices';
import { commandRules } from '../../core/devices/command-rules';
import { type CommandRule, classify, WHY_HIDDEN } from '../../core/devices/policy';
import { quote } from '../../core/devices/policy/verdict';
import { findNodes, type ObjectRef } from '../../core/estate/objects';
import { definitionOf, isInteractive, type Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import { type ChangePlan, planErrors } from './plan';
import { procedureFor } from './procedure';
import type { ChangeTarget } from './records';

export interface Fleet {
  platform: Platform;
  targets: ChangeTarget[];
}

export async function resolveFleet(db: Db, actor: Actor, refs: ObjectRef[]): Promise<Fleet> {
  const nodes = [...new Map((await findNodes(db, actor, refs)).map((node) => [node.id, node])).values()];
  const [first] = nodes;
  const platform = first?.platform;
  const other = nodes.find((node) => node.platform !== platform);
  if (!platform || other?.platform === null)
    throw new Refusal('invalid', `nodes: No platform is set for ${(platform ? other : first)?.name}`);
  if (other) {
    const both = `${first.name} is ${platform} and ${other.name} is ${other.platform}`;
    throw new Refusal('invalid', `nodes: A change is for one platform, but ${both}`);
  }
  const endpoints = await describeEndpoints(
    db,
    nodes.map(({ id }) => id),
  );
  return {
    platform,
    targets: nodes.map(({ id, name }) => ({ id, name, endpoint: endpoints.get(id), platform })),
  };
}

/** Refuses a plan that could not be sent, or that the command policy forbids. Returns what the policy says of its commands. */
export async function validatePlan(db: Db, platform: Platform, plan: ChangePlan): Promise<string> {
  const faults = planErrors(plan);
  if (faults.length > 0) throw new Refusal('invalid', faults.join('; '));
  const rules = await readSetting(db, commandRules);

  for (const field of ['preChecks', 'postChecks'] as const) {
    for (const [index, { command, expect }] of plan[field].entries()) {
      const where = `${field}.${index}.command`;
      if (/[\r\n]/.test(command)) throw new Refusal('invalid', `${where}: It must be one line`);
      const verdict = classifyPlanCommands(platform, where, command, rules);
      if (verdict.class !== 'read-only')
        throw new Refusal('invalid', `${where}: A check must only read. ${verdict.reason}`);
      if (verdict.printsSecret && expect !== 'succeeds')
        throw new Refusal(
          'invalid',
          `${where}: ${WHY_HIDDEN} It is hidden, so only "succeeds" can be expected`,
        );
    }
  }
  const classifyLines = (field: 'commands' | 'rollback'): string => {
    const { reason } = classifyPlanCommands(platform, field, plan[field].join('\n'), rules);
    refuseReserved(platform, field, plan[field]);
    return reason;
  };
  const reason = classifyLines('commands');
  classifyLines('rollback');
  const { apply, rollback } = procedureFor(platform, plan);
  for (const text of [apply, rollback]) validateCommand(platform, text);
  return reason;
}

function classifyPlanCommands(
  platform: Platform,
  field: string,
  text: string,
  rules: CommandRule[],
): ReturnType<typeof classify> {
  const verdict = classify(platform, text, rules);
  if (verdict.class === 'dangerous')
    throw new Refusal('forbidden', `${field}: Blocked, and no approval can allow it. ${verdict.reason}`);
  try {
    validateCommand(platform, text);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.kind, `${field}: ${error.message}`) : error;
  }
  return verdict;
}

/** A plan that commits, confirms or saves by itself would get round the timer and the checks. */
function refuseReserved(platform: Platform, field: string, lines: string[]): void {
  if (!isInteractive(platform)) return;
  const { reserved } = definitionOf(platform).cli.changing;
  for (const [index, line] of lines.entries()) {
    const statements = line.replace(/"[^"]*"/g, '""').split(';');
    if (statements.some((statement) => reserved?.test(statement.trim().replace(/\s+/g, ' ')))) {
      const why = 'Nocturne itself enters and leaves configuration mode, commits, confirms and saves';
      throw new Refusal('invalid', `${field}.${index}: Leave out ${quote(line.trim())}. ${why}`);
    }
  }
}
