import type { Db } from '../../../core/store/db';
import type { Subject } from './subject';

/**
 * The pending approvals, and those with these ids, in the words of their first request. One that was never announced
 * is waiting in the chat of a person who can approve it.
 */
export function loadApprovals(db: Db, ids: number[]): Promise<Subject[]> {
  return db.all<Subject>`
    select approvals.id, 'major'::severity as severity, coalesce(request.created_at, approvals.created_at) as since,
      case when state = 'pending' then 'open' else 'closed' end as status, request.id is null as covered,
      (select name from principals where id = decider_id) as handler, null::text as object, approvals.object_ids,
      coalesce(fallback_title, title, 'Approval ' || approvals.id) as title, title as full_title,
      coalesce(fallback_body, body, '') as body, body as full_body, sight, '/approvals/' || approvals.id as link
    from approvals left join lateral (
      select * from messages where approval_id = approvals.id and type = 'approval-request' order by id limit 1
    ) request on true
    where state = 'pending' or approvals.id = any(${ids}) order by approvals.id`;
}
