import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { FIXES } from './from-fix';

/**
 * Suggests a playbook, once, when the same commands have fixed two alarms on the same nodes within 30 days. A fix
 * counts if it succeeded and the alarm's source then reported a recovery.
 */
export function suggestPlaybooks(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.serialize('suggest playbooks');
    const repeated = await tx.all<{
      approvalId: number;
      commands: string[];
      objectIds: number[];
      nodes: string;
      times: number;
    }>`
      select max(id) as approval_id, commands, object_ids, count(distinct alarm_id) as times,
        (select string_agg(name, ', ') from objects where id = any(object_ids)) as nodes
      from (${FIXES}) fixes
      where cleared and settled_at > now() - interval '30 days' and not exists (
        select from playbooks where state <> 'retired' and (playbooks.plan->'commands')::jsonb <@ commands and node_ids @> object_ids)
      group by commands, object_ids having count(distinct alarm_id) > 1 and not bool_or(playbook_suggested)`;

    for (const { approvalId, commands, objectIds, nodes, times } of repeated) {
      await tx.run`update approvals set playbook_suggested = true where id = ${approvalId}`;
      await postMessage(tx, {
        type: 'informational',
        title: shorten(`The same fix has worked ${times} times on ${nodes}`, 255),
        body: `${shorten(commands.join('\n'), 2000)}\n\nA playbook could do this automatically next time. Follow the link to review a draft, or run: nocturne playbook draft ${approvalId}`,
        to: { right: 'approve' },
        objectIds,
        link: `/playbooks/new?approval=${approvalId}`,
      });
    }
  });
}
