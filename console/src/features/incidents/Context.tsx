import { Unlink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { type List, type Options, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { ObjectLink } from '../estate/objects';
import { type IncidentProps, IncidentState } from './incidents';

const LIMIT = 10;
const FOLLOW: Options = { live: ['incidents', 'alarms'] };

interface FeedProps<Item> {
  title: string;
  list: List<Item>;
  children(item: Item): ReactNode;
}

function Feed<Item>({ title, list, children }: FeedProps<Item>): ReactNode {
  return (
    <Card title={title} flush>
      <Paged list={list} empty={<p className="padded muted">None.</p>}>
        {(items) => <ul className="rows">{items.map(children)}</ul>}
      </Paged>
    </Card>
  );
}

export function LinkedAlarms({ incident }: IncidentProps): ReactNode {
  const list = useList('list-incident-alarms', { id: incident.id, limit: LIMIT }, FOLLOW);
  const unlink = (alarmId: number): ReactNode => (
    <ActionButton
      variant="quiet"
      icon={Unlink}
      aria-label={`Unlink alarm ${alarmId}`}
      action={() => api.call('unlink-alarm-from-incident', { id: incident.id, alarmId })}
    />
  );
  return (
    <Feed title={`Alarms (${incident.alarmCount})`} list={list}>
      {(alarm) => (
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
  const list = useList('get-incident-related-events', { id: incident.id, limit: LIMIT }, FOLLOW);
  return (
    <Feed title="Events within an hour" list={list}>
      {({ id, severity, name, object, message, time }) => (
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
  const list = useList('get-incident-history', { id: incident.id, limit: LIMIT }, FOLLOW);
  return (
    <Feed title="Earlier incidents" list={list}>
      {({ id, state, title, lastComment, createdAt }) => (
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
