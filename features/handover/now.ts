import { hasRight } from '../../core/access/actor';
import { shorten } from '../../core/common/text';
import { sql } from '../../core/store/sql';
import { listApprovals } from '../../engine/gate/approval-views';
import { listLedger } from '../../engine/gate/ledger';
import type { Context } from '../../engine/gate/operation';
import { selectObservations } from '../../engine/operators/observations';
import { listQuestions } from '../../engine/runs/questions';
import { selectIncidents } from '../incidents';
import { listPlaybooks } from '../playbooks';
import { alarmsWithoutIncident, withObject } from './period';
import { type Item, MAX_ITEMS } from './schema';

const limit = MAX_ITEMS + 1;

export async function openItems(context: Context): Promise<Item[]> {
  const { db, actor } = context;
  const incidents = await selectIncidents(
    db,
    actor,
    sql`incidents.active order by incidents.id desc limit ${limit}`,
  );
  // A finding on a node that has an open incident is part of that incident's story.
  const findings = await selectObservations(
    db,
    actor,
    sql`observations.state = 'new' and observations.severity >= 'minor'
      and not exists (select from incidents where active and incidents.object_id = observations.object_id)
      order by observations.id desc limit ${limit}`,
  );
  const unknown = await listLedger(db, actor, { state: 'unknown', limit });
  const suspended = await listPlaybooks(db, actor, { state: 'suspended', limit });
  return [
    ...incidents.map(({ id, createdAt, object, title, severity, state, assignee }) => ({
      time: createdAt,
      title: withObject(object, title),
      state: severity ?? state,
      detail: `Incident ${id} is assigned to ${assignee ?? 'nobody'}.`,
      link: `/incidents/${id}`,
    })),
    ...(await alarmsWithoutIncident(context, sql`alarms.active`)),
    ...findings.map(({ id, createdAt, object, title, severity, operator }) => ({
      time: createdAt,
      title: withObject(object, title),
      state: severity,
      detail: `${operator} found this, and nobody has reviewed it.`,
      link: `/observations/${id}`,
    })),
    ...unknown.items.map(({ sentAt, nodeName, command, runId }) => ({
      time: sentAt,
      title: withObject(nodeName, command ?? 'A write'),
      state: 'unknown',
      detail: 'It was sent, but its result was lost. Someone must look at the node.',
      link: `/runs/${runId}`,
    })),
    ...suspended.items.map(({ id, since, title, reason }) => ({
      time: since,
      title: `Playbook ${id}: ${title}`,
      state: 'suspended',
      detail: reason?.split('\n', 1).join() ?? '',
      link: `/playbooks/${id}`,
    })),
  ];
}

export async function waitingItems({ db, actor }: Context): Promise<Item[]> {
  const approvals = hasRight(actor, 'approve')
    ? (await listApprovals(db, actor, { state: 'pending', limit })).items
    : [];
  const questions = await listQuestions(db, actor, { state: 'pending', limit });
  return [
    ...approvals.map(({ id, createdAt, targets, command, function: name, requester, expiresAt }) => ({
      time: createdAt,
      title: withObject(shorten(targets.map((target) => target.name).join(', '), 100), command ?? name),
      state: 'pending',
      detail: `${requester} asks for approval ${id}, which expires at ${expiresAt.toISOString()}.`,
      link: `/approvals/${id}`,
    })),
    ...questions.items.map(({ id, createdAt, text, runId }) => ({
      time: createdAt,
      title: withObject(null, text),
      state: 'pending',
      detail: `Run ${runId} waits for the answer to question ${id}.`,
      link: `/runs/${runId}`,
    })),
  ];
}
