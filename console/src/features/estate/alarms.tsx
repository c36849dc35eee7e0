import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Badge, State } from '../../components/Badge';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { ObjectLink, SEVERITIES } from './objects';

export type Alarm = ItemOf<'alarm-list'>;

const STATES = ['outstanding', 'acknowledged', 'suppressed', 'resolved', 'terminated', 'all'];

export function AlarmState({ alarm }: { alarm: Alarm }): ReactNode {
  return (
    <>
      <State state={alarm.state} /> {alarm.silenced && <Badge icon={BellOff}>Silenced</Badge>}{' '}
      {alarm.suppressed && <Badge icon={BellOff}>Suppressed</Badge>} {alarm.stale && <Badge>Stale</Badge>}
    </>
  );
}

export function Acknowledge({ alarm }: { alarm: Alarm }): ReactNode {
  if (!alarm.mayHandle || alarm.state !== 'outstanding') return null;
  return (
    <ActionButton action={() => api.call('acknowledge-alarm', { id: alarm.id })}>Acknowledge</ActionButton>
  );
}

const COLUMNS: Column<Alarm>[] = [
  { title: 'Severity', cell: ({ severity }) => <State state={severity} /> },
  {
    title: 'Message',
    kind: 'main',
    cell: ({ id, message }) => (
      <Link className="item-link clamp" to={`/alarms/${id}`}>
        {message}
      </Link>
    ),
  },
  { title: 'Object', cell: (alarm) => <ObjectLink {...alarm} /> },
  { title: 'Raised', cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: 'State', cell: (alarm) => <AlarmState alarm={alarm} /> },
  { title: 'Action', cell: (alarm) => <Acknowledge alarm={alarm} /> },
];

/** The alarms at and below `scope`, or all of them. `children` are further filters. */
export function AlarmList({
  scope,
  children,
}: {
  scope: number | undefined;
  children?: ReactNode;
}): ReactNode {
  const [text, setText] = useParam('text');
  const [state, setState] = useParam('state');
  const [minSeverity, setMinSeverity] = useParam('minSeverity');
  const alarms = useList('alarm-list', { scope, text, state, minSeverity });
  const nothing = text || state || minSeverity ? 'No alarm matches' : 'No alarm is active';
  return (
    <>
      <div className="row filters">
        <SearchFilter label="Search" placeholder="Part of the message" value={text} onChange={setText} />
        <Filter label="State" any="Active" options={STATES} value={state} onChange={setState} />
        <Filter label="At least" options={SEVERITIES} value={minSeverity} onChange={setMinSeverity} />
        {children}
      </div>
      <Card flush>
        <Paged list={alarms} empty={<Empty icon={BellOff} title={nothing} />}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </>
  );
}
