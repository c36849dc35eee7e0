import { RE2JS } from 're2js';
import type { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { shorten, sliceWhole } from '../../core/common/text';
import { definitionOf, isInteractive } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { type ApprovalView, getApproval } from '../../engine/gate/approval-views';
import type { Target } from '../../engine/gate/operation';
import type { ChangePlan } from '../changes';
import { playbookInput } from './input';

const RUNS_PER_DAY = 3;
const PATTERN_LENGTH = 200;
const MAX_CHECKS = 5;
/** An answer such as `active` is worth comparing. One with a number may differ next time. */
const STEADY_ANSWER = /^[^\n\d[(]{1,60}$/;

/** It has no post-check if the run read nothing after its fix. A person must then add one. */
export const playbookFromFix = playbookInput.extend({ postChecks: playbookInput.shape.preChecks });
type Draft = z.output<typeof playbookFromFix>;

/** Whether to offer a draft for this approval, judged without a query. */
export function isRepeatableFix({ outcome, alarmIds, groupIds, function: name }: ApprovalView): boolean {
  const isCommandOrChange = name === 'execute-ssh-command' || name === 'submit-change';
  return isCommandOrChange && outcome?.state === 'verified' && alarmIds.length > 0 && groupIds.length === 0;
}

/**
 * Approved commands and changes that succeeded, each with the alarm on its node that it was asked for. One of several
 * proposals that were decided together is left out, because it is only a part of the fix.
 */
export const FIXES = sql`
  select approvals.id, approvals.object_ids, approvals.playbook_suggested, calls.settled_at, changes.plan,
    coalesce((changes.plan->'commands')::jsonb, to_jsonb(string_to_array(approvals.command, E'\n'))) as commands,
    alarms.id as alarm_id, alarms.message, alarms.source
  from approvals join calls on calls.id = approvals.call_id left join changes on changes.call_id = calls.id
  join alarms on alarms.id = (
    select max(id) from alarms where id = any(approvals.alarm_ids) and object_id = any(approvals.object_ids))
  where approvals.state = 'approved' and approvals.effect = 'write' and calls.status = 'done' and approvals.group_id is null
    and (approvals.name = 'execute-ssh-command' or (changes.state = 'completed' and changes.plan->'steps' is null))`;

interface Fix {
  plan: ChangePlan | null;
  commands: string[];
  message: string;
  source: string;
}

/** Returns a playbook that would repeat an approved fix for the same alarm on the same nodes. Nothing is stored. */
export async function draftFromFix(db: Db, actor: Actor, approvalId: number): Promise<Draft> {
  const { targets } = await getApproval(db, actor, approvalId);
  const fix = await db.first<Fix>`
    select plan, commands, message, source from (${FIXES}) fixes where id = ${approvalId} /* Its commands is not null. */`;
  if (!fix) {
    throw new Refusal(
      'conflict',
      `Approval ${approvalId} is not for a single command or a change that succeeded on a node with an alarm`,
    );
  }
  const source = playbookInput.shape.trigger.shape.source.safeParse(fix.source).data;
  if (!source) throw new Refusal('conflict', `An alarm from "${fix.source}" cannot trigger a playbook`);

  const plan = fix.plan ?? {
    title: shorten(fix.commands.join('; '), 200),
    commands: planLines(fix.commands, targets),
    ...(await checksFromReads(db, approvalId)),
  };
  return playbookFromFix.parse({
    ...plan,
    description: `This repeats the fix of approval ${approvalId}.`,
    trigger: {
      alarm: `^${RE2JS.quote(sliceWhole(fix.message, 0, PATTERN_LENGTH).split('\n', 1).join())}`,
      source,
    },
    nodes: targets.map(({ name }) => name),
    maxRunsPerDay: RUNS_PER_DAY,
  });
}

/** On a network device, the change engine itself enters and leaves configuration mode, commits and saves. */
function planLines(lines: string[], [target]: Target[]): string[] {
  if (!target?.platform || !isInteractive(target.platform)) return lines;
  const { enter, reserved } = definitionOf(target.platform).cli.changing;
  const kept = lines.filter((line) => !reserved?.test(line.trim()));
  if (enter.length > 0 && kept.length === lines.length)
    throw new Refusal('conflict', `On ${target.platform}, a playbook can send configuration lines only`);
  return kept;
}

/** What the run read after its fix becomes the post-checks. Where that had another answer before, it becomes a pre-check too. */
async function checksFromReads(db: Db, approvalId: number): Promise<Pick<Draft, 'preChecks' | 'postChecks'>> {
  const reads = await db.all<{ command: string; result: string; isAfter: boolean }>`
    select reading.arguments->>'command' as command, reading.result, reading.id > fix.id as is_after
    /* A settled call's result is not null. */
    from approvals join calls fix on fix.id = approvals.call_id
    join calls reading on reading.run_id in (approvals.run_id, fix.run_id) and reading.object_ids = fix.object_ids
    where approvals.id = ${approvalId} and reading.name = 'execute-ssh-command' and reading.effect = 'read'
      and reading.status = 'done' and length(reading.arguments->>'command') <= 1000
      and reading.arguments->>'command' !~ '[\r\n]'
    order by reading.id`;
  const answers = (wanted: boolean): Map<string, string> =>
    new Map(
      reads
        .filter(({ isAfter }) => isAfter === wanted)
        .map(({ command, result }) => [command, result.trim()]),
    );
  const before = answers(false);
  const after = [...answers(true)].slice(-MAX_CHECKS);
  return {
    preChecks: after.flatMap(([command, answer]) => {
      const value = before.get(command) ?? '';
      return STEADY_ANSWER.test(value) && value !== answer
        ? [{ command, expect: 'equals' as const, value }]
        : [];
    }),
    postChecks: after.map(([command, value]) =>
      STEADY_ANSWER.test(value) ? { command, expect: 'equals', value } : { command, expect: 'succeeds' },
    ),
  };
}
