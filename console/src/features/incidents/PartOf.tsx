import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { RunDetail } from '../../api/types';
import { Notice } from '../../components/states';

type Subject = { alarmId: number } | { approvalId: number } | { observationId: number } | { runId: number };

/** Links to the incidents that have this in their timeline. */
export function PartOf(subject: Subject): ReactNode {
  const { data } = useApi('get-open-incidents', { ...subject, state: 'all', limit: 3 });
  return data?.items.map(({ id, title }) => (
    <Notice key={id} tone="info">
      This is part of <Link to={`/incidents/${id}`}>incident {id}</Link>: {title}
    </Notice>
  ));
}

export function RunPartOf({ run }: { run: RunDetail }): ReactNode {
  return <PartOf runId={run.rootId} />;
}
