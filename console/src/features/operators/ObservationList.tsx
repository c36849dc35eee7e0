import { Telescope } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { withParams } from '../../lib/url';
import { type Observation, Review } from './Review';

export function Severity({ observation }: { observation: Observation }): ReactNode {
  return <State state={observation.recoveredAt ? 'recovered' : observation.severity} />;
}

export function Origin({ observation }: { observation: Observation }): ReactNode {
  const { objectId, object, operator, repeatCount, lastSeenAt, severity, peakSeverity, recoveredAt } =
    observation;
  const timesSeen = recoveredAt ? repeatCount : repeatCount + 1;
  return (
    <span>
      {object && (
        <>{objectId ? <Link to={`/objects/${objectId}`}>{object}</Link> : `${object} (deleted)`} · </>
      )}
      {operator} · <Time at={lastSeenAt} /> {timesSeen > 1 && `· seen ${timesSeen} times`}{' '}
      {peakSeverity !== severity && `· was ${peakSeverity}`}
    </span>
  );
}

export function ObservationRows({ observations }: { observations: Observation[] }): ReactNode {
  return (
    <ul className="rows">
      {observations.map((observation) => (
        <Row
          key={observation.id}
          lead={<Severity observation={observation} />}
          detail={<Origin observation={observation} />}
          end={
            <>
              {observation.state !== 'new' && <State state={observation.state} />}
              <Review observation={observation} compact />
            </>
          }
        >
          <Link className="item-link" to={`/observations/${observation.id}`}>
            {observation.title}
          </Link>
        </Row>
      ))}
    </ul>
  );
}

/** A card of unreviewed observations: all of them, one operator's, or those of an object and its descendants. */
export function NewObservations({
  title,
  ...scope
}: {
  title: string;
  operatorId?: number;
  objectId?: number;
}): ReactNode {
  const observations = useList('list-observations', { ...scope, state: 'new', limit: 6 });
  return (
    <Card title={title} flush actions={<Link to={withParams('/observations', scope)}>All observations</Link>}>
      <Paged list={observations} empty={<Empty icon={Telescope} title="Nothing new to review" />}>
        {(items) => <ObservationRows observations={items} />}
      </Paged>
    </Card>
  );
}
