import { isDeepStrictEqual } from 'node:util';
import { type Actor, hasRight } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { assignments, json } from '../../core/store/sql';
import { requireControl } from '../../engine/gate/checks';
import type { Context, NamedObject } from '../../engine/gate/operation';
import { acceptDraft, changePlan } from '../changes';
import { RULE_SOURCE } from '../event-rules';
import { requireNoSecret } from '../scripts';
import { type PlaybookInput, TRUSTED_SOURCES } from './input';
import { lockToChange, type Playbook } from './records';
import { deactivate } from './states';

const MAX_PLAYBOOKS = 1000;
const DEFAULT_LIFE_MS = 90 * 86_400_000;

type Definition = Omit<Playbook, 'id' | 'authorId' | 'state' | 'reason' | 'approvalId'>;

export async function createPlaybook(context: Context, input: PlaybookInput): Promise<number> {
  const { db, actor } = context;
  const given = await accept(context, input);
  if ((await db.run`select from playbooks where state <> 'retired'`) >= MAX_PLAYBOOKS)
    throw new Refusal('too-large', `There can be ${MAX_PLAYBOOKS} playbooks at most. Retire one first.`);
  const { id } = await db.one<{ id: number }>`
    insert into playbooks (author_id, plan, node_ids, alarm_pattern, alarm_sources, max_runs_per_day, cooldown_seconds,
      max_nodes_at_once, expires_at, state)
    values (${actor.id}, ${json(given.plan)}, ${given.nodeIds}, ${given.alarmPattern}, ${given.alarmSources},
      ${given.maxRunsPerDay}, ${given.cooldownSeconds}, ${given.maxNodesAtOnce}, ${given.expiresAt},
      ${input.watchOnly ? 'watching' : 'draft'})
    returning id`;
  return id;
}

/** Any edit ends the playbook's approval. */
export async function replacePlaybook(context: Context, id: number, input: PlaybookInput): Promise<void> {
  const { db, actor } = context;
  const playbook = await lockToChange(db, actor, id);
  if (playbook.authorId !== actor.id && !hasRight(actor, 'administer'))
    throw new Refusal('forbidden', `Only its author or an admin may edit playbook ${id}`);
  const given = await accept(context, input);
  await deactivate(db, playbook, input.watchOnly ? 'watching' : 'draft');
  await db.run`update playbooks set ${assignments({ ...given, plan: json(given.plan) })} where id = ${id}`;
}

/** Whoever controls its nodes may stop it, because stopping is safe and may be urgent. */
export async function stopPlaybook(
  tx: Db,
  actor: Actor,
  id: number,
  state: 'suspended' | 'retired',
): Promise<void> {
  const playbook = await lockToChange(tx, actor, id);
  if (playbook.authorId !== actor.id && !hasRight(actor, 'administer')) {
    const nodes = await tx.all<NamedObject>`select id, name from objects where id = any(${playbook.nodeIds})`;
    await requireControl(tx, actor, nodes);
  }
  await deactivate(tx, playbook, state, `${actor.name} ${state} it.`);
}

async function accept(context: Context, input: PlaybookInput): Promise<Definition> {
  const { trigger, nodes, maxRunsPerDay, cooldownSeconds, maxNodesAtOnce } = input;
  const expiresAt = new Date(input.expiresAt ?? Date.now() + DEFAULT_LIFE_MS);
  if (expiresAt <= new Date()) throw new Refusal('invalid', 'expiresAt: It must be in the future');
  await requireNoSecret(context, 'trigger.alarm', trigger.alarm);
  if ([...input.preChecks, ...input.postChecks].some(({ node }) => node !== undefined))
    throw new Refusal('invalid', "A playbook's checks run on the alarm's node, so leave out their `node`");

  // A check that must also pass after the fix cannot show that the fault is there.
  const provesFault = input.preChecks.some(
    (pre) => !input.postChecks.some((post) => isDeepStrictEqual(pre, post)),
  );
  if (trigger.source === RULE_SOURCE && !provesFault) {
    throw new Refusal(
      'invalid',
      'preChecks: Anyone can forge syslog or a trap, so add a pre-check that passes only when the fault is there',
    );
  }
  return {
    ...(await acceptDraft(context, { ...changePlan.parse(input), nodes })),
    alarmPattern: trigger.alarm,
    alarmSources: trigger.source ? [trigger.source] : TRUSTED_SOURCES,
    maxRunsPerDay,
    cooldownSeconds,
    maxNodesAtOnce,
    expiresAt,
  };
}
