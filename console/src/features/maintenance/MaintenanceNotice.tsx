import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Notice } from '../../components/states';
import { counted, formatTime } from '../../lib/format';

const MOST_NAMED = 3;

/** Names the maintenance that is under way: all of it, or that which is on, above or below one object. */
export function MaintenanceNotice({ object }: { object?: number }): ReactNode {
  const windows = useList('list-maintenance', { object, state: 'active' }, { live: ['alarms'] }).data ?? [];
  const names = [...new Set(windows.map((window) => window.object))];
  if (names.length === 0) return null;
  const only = windows.length === 1 && windows[0];
  const to = object ? `/objects/${object}/maintenance` : '/maintenance';
  return (
    <Notice tone="info" action={<Link to={to}>See the maintenance</Link>}>
      Alarms are held back during maintenance on {names.slice(0, MOST_NAMED).join(', ')}
      {names.length > MOST_NAMED && ` and ${counted(names.length - MOST_NAMED, 'other object')}`}
      {only ? `, until ${formatTime(only.endsAt)}: ${only.reason}` : '.'}
    </Notice>
  );
}
