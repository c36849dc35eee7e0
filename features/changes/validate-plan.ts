import { Refusal } from '../../core/common/errors';
import { validateCommand } from '../../core/devices';
import { commandRules } from '../../core/devices/command-rules';
import { type CommandRule, classify, WHY_HIDDEN } from '../../core/devices/policy';
import { quote } from '../../core/devices/policy/verdict';
import { definitionOf, isInteractive, type Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { readSetting } from '../../core/store/settings';
import type { Check } from './checks';
import { validateFiles } from './files/validate';
import { type Fleet, type Group, groupsOf, variantsOf } from './fleet';
import { type ChangePlan, planErrors } from './plan';
import { type Procedure, procedureFor } from './procedure';
import {
  holdsSecret,
  requireUsable,
  type SecretInfo,
  validateReferences,
  withPlainWords,
} from './secrets/references';
import { deviceTimerOf } from './timers/device';

/** Refuses a plan that could not be sent, or that the command policy forbids. Returns what the policy says of its commands. */
export async function validatePlan(db: Db, fleet: Fleet, plan: ChangePlan): Promise<string> {
  const faults = planErrors(plan);
  if (faults.length > 0) throw new Refusal('invalid', faults.join('; '));
  const rules = await readSetting(db, commandRules);
  const groups = groupsOf(plan, fleet);
  requireUsable(plan, fleet.secrets);

  for (const field of ['preChecks', 'postChecks'] as const) {
    for (const [index, check] of plan[field].entries()) {
      const places = check.node === undefined ? groups : fleet.checked.filter(({ id }) => id === check.node);
      for (const { platform } of places) validateCheck(platform, `${field}.${index}.command`, check, rules);
    }
  }
  return [...new Set(groups.map((group) => validateGroup(group, rules, fleet.secrets)))].join('\n');
}

function validateCheck(
  platform: Platform,
  where: string,
  { command, expect, value = '', extract = '' }: Check,
  rules: CommandRule[],
): void {
  if (/[\r\n]/.test(command)) throw new Refusal('invalid', `${where}: It must be one line`);
  const comparesText = ['contains', 'not-contains', 'equals'].includes(expect);
  if (holdsSecret([command, extract, comparesText ? '' : value].join('\n')))
    throw new Refusal(
      'invalid',
      `${where}: A check can name a secret only as the value of contains, not-contains or equals`,
    );
  validateReferences(where, String(value), []);
  const verdict = classifyPlanCommands(platform, where, command, rules);
  if (verdict.class !== 'read-only')
    throw new Refusal('invalid', `${where}: A check must only read. ${verdict.reason}`);
  if (verdict.printsSecret && expect !== 'succeeds')
    throw new Refusal('invalid', `${where}: ${WHY_HIDDEN} It is hidden, so only "succeeds" can be expected`);
}

function validateGroup(group: Group, rules: CommandRule[], secrets: SecretInfo[]): string {
  const { field, platform, plan } = group;
  validateFiles(group, rules, secrets);
  const [reason = ''] = (['commands', 'rollback'] as const).map((part) => {
    if (plan[part].length === 0) return '';
    const text = plan[part].join('\n');
    validateReferences(field + part, text, secrets, platform);
    const verdict = classifyPlanCommands(platform, field + part, withPlainWords(text), rules);
    refuseReserved(group, part);
    return verdict.reason;
  });
  for (const variant of variantsOf(group)) validateProcedure(platform, procedureFor(variant));
  return reason || 'It changes files.';
}

export function validateProcedure(platform: Platform, { apply, rollback, timer }: Procedure): void {
  for (const text of [apply, rollback, timer?.arm]) if (text) validateCommand(platform, text);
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
function refuseReserved({ field, platform, plan }: Group, part: 'commands' | 'rollback'): void {
  if (!isInteractive(platform)) return;
  const patterns = [
    definitionOf(platform).cli.changing.reserved,
    deviceTimerOf(platform, plan)?.instead?.reserved,
  ];
  const isReserved = (statement: string): boolean => patterns.some((pattern) => pattern?.test(statement));
  for (const [index, line] of plan[part].entries()) {
    const statements = line.replace(/"[^"]*"/g, '""').split(';');
    if (statements.some((statement) => isReserved(statement.trim().replace(/\s+/g, ' ')))) {
      const why = 'Nocturne itself enters and leaves configuration mode, commits, confirms and saves';
      throw new Refusal('invalid', `${field}${part}.${index}: Leave out ${quote(line.trim())}. ${why}`);
    }
  }
}
