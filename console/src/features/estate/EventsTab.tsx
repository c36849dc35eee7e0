import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QueryOf } from '../../api/queries';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import type { TabProps } from './object-tab';
import { ObjectLink, SEVERITIES } from './objects';

type Event = ItemOf<'list-events'>;

/** For an admin, it links to the page that explains which event rules matched. */
function EventName({ id, name }: Event): ReactNode {
  const code = <code>{name}</code>;
  return useCan()('administer') ? <Link to={`/events/${id}`}>{code}</Link> : code;
}

function EventMessage({ alarmId, details: { observationId }, message }: Event): ReactNode {
  const hasObservation = typeof observationId === 'number';
  if (!hasObservation && !alarmId) return message;
  return (
    <Link className="item-link" to={hasObservation ? `/observations/${observationId}` : `/alarms/${alarmId}`}>
      {message}
    </Link>
  );
}

const COLUMNS: Column<Event>[] = [
  { title: 'Severity', cell: ({ severity }) => <State state={severity} /> },
  { title: 'Event', cell: (event) => <EventName {...event} /> },
  {
    title: 'Message',
    kind: 'main',
    cell: (event) => <EventMessage {...event} />,
  },
  { title: 'Object', cell: (event) => <ObjectLink {...event} /> },
  { title: 'When', cell: ({ time }) => <Time at={time} /> },
];

export function EventList({ filter }: { filter: QueryOf<'list-events'> }): ReactNode {
  const events = useList('list-events', filter);
  return (
    <Paged list={events} empty={<Empty icon={ScrollText} title="No events" />}>
      {(items) => <Table items={items} columns={COLUMNS} />}
    </Paged>
  );
}

export default function EventsTab({ object }: TabProps): ReactNode {
  const [minSeverity, setMinSeverity] = useParam('minSeverity');
  return (
    <>
      <Filter label="At least" options={SEVERITIES} value={minSeverity} onChange={setMinSeverity} />
      <Card flush>
        <EventList filter={{ objectId: object.id, minSeverity }} />
      </Card>
    </>
  );
}
