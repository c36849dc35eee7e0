import { Hand } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf, RunDetail } from '../../api/types';
import { Badge } from '../../components/Badge';
import { Notice } from '../../components/states';

export type Hold = ItemOf<'list-holds'>;

function useHolds(): Hold[] {
  const enabled = useCan()('use-assistant');
  return useApi('list-holds', { limit: 1000 }, { enabled }).data?.items ?? [];
}

export function HeldCount(): ReactNode {
  const { length } = useHolds();
  if (length === 0) return null;
  return (
    <Link to="/holds">
      <Badge tone="warn" icon={Hand}>
        {length} held
      </Badge>
    </Link>
  );
}

export function HeldRun({ run }: { run: RunDetail }): ReactNode {
  const hold = useHolds().find(({ runId }) => runId === run.id);
  if (!hold) return null;
  return (
    <Notice tone="warn" action={<Link to="/holds">Release or cancel</Link>}>
      This run is held.{' '}
      {hold.reason ?? 'It was restored from a backup, and may have done more than is shown here.'}
    </Notice>
  );
}
