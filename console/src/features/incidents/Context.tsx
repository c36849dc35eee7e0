import { Unlink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { activityRow } from '../../../../features/incidents/activity';
import type { precedent, relatedEvent } from '../../../../features/incidents/context';
import type { linkedAlarm } from '../../../../features/incidents/views';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { Reply } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, inWords } from '../../lib/format';
import { ObjectLink } from '../estate/objects';
import { type IncidentProps, IncidentState } from './incidents';

interface FeedProps<Item> extends IncidentProps {
  title: string;
  /** The end of the route that lists it. */
  part: string;
  children(item: Item): ReactNode;
}

function Feed<Item>({ incident, title, part, children }: FeedProps<Item>): ReactNode {
  const list = useList<Item>(
    `/v1/incidents/${incident.id}/${part}`,
    { limit: 10 },
    { live: ['incidents', 'alarms'] },
  );
  return (
    <Card title={title} flush>
      <Paged list={list} empty={<p className="padded muted">None.</p>}>
        {(items) => <ul className="rows">{items.map(children)}</ul>}
      </Paged>
    </Card>
  );
}

export function LinkedAlarms({ incident }: IncidentProps): ReactNode {
  const unlink = (alarmId: number): ReactNode => (
    <ActionButton
      variant="quiet"
      icon={Unlink}
      aria-label={`Unlink alarm ${alarmId}`}
      action={() => api.delete(`/v1/incidents/${incident.id}/alarms/${alarmId}`)}
    />
  );
  return (
    <Feed incident={incident} title={`Alarms (${incident.alarmCount})`} part="alarms">
      {(alarm: Reply<typeof linkedAlarm>) => (
        <Row
          key={alarm.id}
          lead={<State state={alarm.severity} />}
          detail={
            <>
              <ObjectLink {...alarm} /> {alarm.state}
            </>
          }
          end={incident.mayHandle && incident.state !== 'closed' && unlink(alarm.id)}
        >
          <Link className="item-link" to={`/alarms/${alarm.id}`}>
            {alarm.message}
          </Link>
        </Row>
      )}
    </Feed>
  );
}

export function RelatedEvents({ incident }: IncidentProps): ReactNode {
  return (
    <Feed incident={incident} title="Events within an hour" part="events">
      {({ id, severity, name, object, message, time }: Reply<typeof relatedEvent>) => (
        <Row
          key={id}
          lead={<State state={severity} />}
          detail={`${name} ${object ?? ''}`}
          end={<Time at={time} />}
        >
          {message}
        </Row>
      )}
    </Feed>
  );
}

export function Precedents({ incident }: IncidentProps): ReactNode {
  return (
    <Feed incident={incident} title="Earlier incidents" part="precedents">
      {({ id, state, title, lastComment, createdAt }: Reply<typeof precedent>) => (
        <Row
          key={id}
          lead={<IncidentState state={state} />}
          detail={lastComment}
          end={<Time at={createdAt} />}
        >
          <Link className="item-link" to={`/incidents/${id}`}>
            {title}
          </Link>
        </Row>
      )}
    </Feed>
  );
}

type Activity = Reply<typeof activityRow>;

const SENTENCES: Record<Activity['type'], (entry: Activity) => string> = {
  created: () => 'Opened',
  state: ({ newValue }) => `Marked as ${inWords(newValue ?? '').toLowerCase()}`,
  assigned: ({ newValue }) => `Assigned to ${newValue ?? 'nobody'}`,
  commented: () => 'Commented',
  'alarms-linked': ({ alarmIds }) => `Linked ${counted(alarmIds.length, 'alarm')}`,
  'alarms-unlinked': ({ alarmIds }) => `Unlinked alarm ${alarmIds.join(', ')}`,
  merged: ({ oldValue, newValue }) => `Merged incident ${oldValue} into ${newValue}`,
  analysis: ({ newValue }) => `Analysis ${newValue}`,
};

export function History({ incident }: IncidentProps): ReactNode {
  return (
    <Feed incident={incident} title="History" part="activity">
      {(entry: Activity) => (
        <Row key={entry.id} detail={entry.user} end={<Time at={entry.time} />}>
          {SENTENCES[entry.type](entry)}
        </Row>
      )}
    </Feed>
  );
}
