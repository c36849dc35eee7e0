import { shorten } from '../../core/common/text';
import type { EstateNode } from '../../core/estate/objects';
import { sql } from '../../core/store/sql';
import { selectApprovals } from '../../engine/gate/approval-views';
import type { Context } from '../../engine/gate/operation';
import { earlierIncidents } from '../incidents';
import type { Section } from './sections';

const MAX_LISTED = 3;
const TITLE_LENGTH = 80;

export async function describeIncidents({ db, actor }: Context, nodes: EstateNode[]): Promise<Section> {
  const incidents = await earlierIncidents(
    db,
    actor,
    nodes.map(({ id }) => id),
    MAX_LISTED,
  );
  const items = incidents.map(({ id, createdAt, title, fixes }) => {
    const sent = fixes.map(
      ({ action, nodes, outcome }) => `${action} on ${nodes.join(', ')} (${outcome.state})`,
    );
    const cure = sent.length > 0 ? `Sent: ${sent.join('; ')}` : 'It ended with no change from Nocturne.';
    return `Incident ${id}, ${createdAt.toISOString()}: ${shorten(title, TITLE_LENGTH)}. ${cure}`;
  });
  return { heading: 'Earlier incidents here (not evidence)', items, room: 700 };
}

/** Those from chats are left out, because a chat is private and others may read this run. */
export async function describeRejections({ db, actor }: Context, nodes: EstateNode[]): Promise<Section> {
  const rejected = await selectApprovals(
    db,
    actor,
    sql`approvals.state = 'rejected' and approvals.decided_at > now() - interval '30 days'
      and approvals.object_ids && ${nodes.map(({ id }) => id)}::integer[]
      and (select kind from runs asked where asked.id = approvals.run_id) <> 'chat'`,
    sql`order by approvals.id desc limit ${MAX_LISTED}`,
  );
  const items = rejected.map(({ decider, decidedAt, decisionReason, targets, command, function: name }) => {
    const where = targets.map((target) => target.name).join(', ');
    const day = decidedAt?.toISOString().slice(0, 10);
    return `${day}, ${decider}: "${decisionReason ?? 'no reason given'}". On ${where}: ${command ?? name}`;
  });
  return { heading: 'Changes that people rejected here', items, room: 500 };
}
