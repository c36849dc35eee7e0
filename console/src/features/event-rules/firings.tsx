import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ItemOf } from '../../api/types';
import { inWords } from '../../lib/format';

export type Firing = ItemOf<'list-rule-firings'>;

export const SUPPRESSIONS: Record<NonNullable<Firing['suppressed']>, string> = {
  maintenance: 'Held back: the object is in maintenance',
  unmanaged: 'Held back: the object is unmanaged',
  'too-deep': 'Held back: it is part of a loop of rules',
  'set-aside': 'Skipped: every attempt to act on it failed',
};

const PAGES = {
  alarm: '/alarms',
  incident: '/incidents',
  script: '/tasks',
  agent: '/tasks',
  notify: undefined,
};

export function Deeds({ firing: { actions, suppressed } }: { firing: Firing }): ReactNode {
  if (actions.length === 0) return suppressed ? SUPPRESSIONS[suppressed] : 'No action';
  return actions.map(({ type, result, id, name, error }) => {
    const what = type === 'alarm' || type === 'incident' ? `${inWords(type)} ${id ?? ''}` : name;
    return (
      <div key={`${type} ${name}`}>
        {id && PAGES[type] ? <Link to={`${PAGES[type]}/${id}`}>{what}</Link> : what}:{' '}
        {result === 'inbox-only'
          ? 'put in the inbox only, because no channel takes it'
          : inWords(result).toLowerCase()}
        {error && <div className="muted small plain">{error}</div>}
      </div>
    );
  });
}
