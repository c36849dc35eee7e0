import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { outcomesOfApprovals } from '../../engine/gate/outcomes';
import { FIXES } from './from-fix';

interface RepeatedFix {
  /** The latest approval for each alarm, oldest first. */
  approvalIds: number[];
  commands: string[];
  objectIds: number[];
  nodes: string | null;
}

/** Suggests a playbook, once, when the same commands were verified for two alarms on the same nodes within 30 days. */
export function suggestPlaybooks(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.serialize('suggest playbooks');
    const repeated = await tx.all<RepeatedFix>`
      select array_agg(id order by id) as approval_ids, commands, object_ids,
        (select string_agg(name, ', ') from objects where id = any(object_ids)) as nodes
      from (
        select max(id) as id, commands, object_ids, bool_or(playbook_suggested) as suggested from (${FIXES}) fixes
        where settled_at > now() - interval '30 days' group by commands, object_ids, alarm_id) for_each_alarm
      where not exists (
        select from playbooks where state <> 'retired' and (plan->'commands')::jsonb <@ commands and node_ids @> object_ids)
      group by commands, object_ids having count(*) > 1 and not bool_or(suggested)`;

    for (const { approvalIds, commands, objectIds, nodes } of repeated) {
      const outcomes = await outcomesOfApprovals(tx, approvalIds);
      const verified = approvalIds.filter((id) => outcomes.get(id)?.state === 'verified');
      if (verified.length < 2) continue;
      const latest = verified.at(-1);
      await tx.run`update approvals set playbook_suggested = true where id = ${latest}`;
      await postMessage(tx, {
        type: 'informational',
        title: shorten(`The same fix has worked ${verified.length} times on ${nodes}`, 255),
        body: `${shorten(commands.join('\n'), 2000)}\n\nA playbook could do this automatically next time. Follow the link to review a draft, or run: nocturne playbook draft ${latest}`,
        to: { right: 'approve' },
        objectIds,
        link: `/playbooks/new?approval=${latest}`,
      });
    }
  });
}
