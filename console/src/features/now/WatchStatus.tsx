import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { Notice } from '../../components/states';
import { MaintenanceNotice } from '../maintenance/MaintenanceNotice';

/** A worker that has stopped announces nothing, so the status is also polled. */
const POLL_MS = 15_000;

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
      <MaintenanceNotice />
    </>
  );
}
