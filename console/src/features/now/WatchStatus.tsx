import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi, useList } from '../../api/queries';
import { useCan } from '../../api/session';
import { Notice } from '../../components/states';
import { counted } from '../../lib/format';

/** A worker that has stopped announces nothing, so the status is also polled. */
const POLL_MS = 15_000;
const MOST_NAMED = 3;

function Maintenance(): ReactNode {
  const windows = useList('list-maintenance', { state: 'active' }, { live: ['alarms'] }).data ?? [];
  const names = [...new Set(windows.map(({ object }) => object))];
  if (names.length === 0) return null;
  return (
    <Notice tone="info" action={<Link to="/maintenance">Maintenance</Link>}>
      Alarms are held back during maintenance on {names.slice(0, MOST_NAMED).join(', ')}
      {names.length > MOST_NAMED && ` and ${counted(names.length - MOST_NAMED, 'other object')}`}.
    </Notice>
  );
}

/** Says why a quiet page may not mean that all is well. */
export function WatchStatus(): ReactNode {
  const can = useCan();
  const { notWatching = [], notPaging = [] } =
    useApi('get-watch-status', {}, { live: ['operators', 'settings'], pollMs: POLL_MS }).data ?? {};
  return (
    <>
      {notWatching.length > 0 && (
        <Notice
          tone="warn"
          action={can('manage-operators') && <Link to="/operators">See the operators</Link>}
        >
          <strong>Nocturne is not watching.</strong> {notWatching.join(' ')}
        </Notice>
      )}
      {notPaging.length > 0 && (
        <Notice tone="warn" action={can('administer') && <Link to="/admin/channels">See the channels</Link>}>
          <strong>Nobody would be paged.</strong> {notPaging.join(' ')}
        </Notice>
      )}
      <Maintenance />
    </>
  );
}
