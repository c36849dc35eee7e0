import { z } from 'zod';
import { Refusal, requireFound } from '../../../core/common/errors';
import { byId, id } from '../../../core/common/schemas';
import { quote } from '../../../core/devices/policy/verdict';
import { findNode, objectRef } from '../../../core/estate/objects';
import type { Platform } from '../../../core/platforms';
import { STAND_IN } from '../../../core/redact';
import { parseInput } from '../../../engine/gate/checks';
import { defineFunction } from '../../../engine/gate/operation';
import { openBackup, openNodeSecrets, withoutTimestamps } from '../../inventory';
import { resolveFleet } from '../fleet';
import { changePlan } from '../plan';
import { insertChange } from '../records';
import { findHostsWithoutShell } from '../timers/shells';
import { validatePlan } from '../validate-plan';
import { commandsBetween } from './commands';

const RESTORABLE: (Platform | null)[] = ['ios', 'nxos', 'eos', 'frr'];
/** Text blocks cannot be typed line by line, and an entry without a number would go to the end of its list. */
const NEEDS_A_PERSON =
  /^\s*(?:no )?(?:banner|certificate|permit|deny|remark|access-list \d+ (?:permit|deny|remark))\b/;

export const draftRestore = defineFunction({
  name: 'draft-restore',
  description:
    "Draft a change that takes a node from its latest backup back to an earlier one, with that one's secrets.",
  input: z.object({ node: objectRef, backupId: id }),
  output: byId,
  right: 'use-assistant',
  effect: 'note',
  route: { method: 'POST', path: '/v1/changes/restore', status: 201 },
  async handler(context, { node: ref, backupId }) {
    const { db, actor, vault } = context;
    const node = await findNode(db, actor, ref);
    const wanted = requireFound(await openBackup(context, node.id, backupId), 'The backup');
    const latest = requireFound(await openBackup(context, node.id), 'The backup');
    if (!RESTORABLE.includes(node.platform))
      throw new Refusal(
        'conflict',
        `A restore can be drafted only for ${RESTORABLE.join(', ')}. Write the change from the diff.`,
      );

    const [now, then] = [withoutTimestamps(latest.text), withoutTimestamps(wanted.text)];
    const [commands, rollback] = [commandsBetween(now, then), commandsBetween(then, now)];
    if (commands.length === 0)
      throw new Refusal(
        'conflict',
        `The latest backup of ${node.name} has the same lines as backup ${backupId}`,
      );
    requireTypeable([...commands, ...rollback], new Map(await openNodeSecrets(db, vault, node.id)));

    const plan = parseInput(changePlan, {
      title: `Go back to backup ${backupId} of ${node.name}`.slice(0, 200),
      description: `That version was first seen at ${wanted.takenAt.toISOString()}.`,
      commands,
      rollback,
      postChecks: [{ command: 'show version', expect: 'succeeds' }],
      restore: { from: latest.id, to: backupId },
    });
    const fleet = await resolveFleet(db, actor, [node.id], plan);
    plan.hosts = await findHostsWithoutShell(context, plan, fleet);
    await validatePlan(db, fleet, plan);
    return { id: await insertChange(db, actor, plan, [node.id]) };
  },
});

/** A device's own text must not be able to name a stored secret, so only this node's placeholders are accepted. */
function requireTypeable(lines: string[], secrets: Map<string, string>): void {
  for (const line of lines) {
    const why = NEEDS_A_PERSON.test(line)
      ? 'is a text block, or part of a list whose order matters'
      : line.match(STAND_IN)?.some((standIn) => !secrets.has(standIn)) &&
        'holds a secret that Nocturne has not kept';
    if (why) throw new Refusal('conflict', `${quote(line.trim())} ${why}. Write the change from the diff.`);
  }
}
