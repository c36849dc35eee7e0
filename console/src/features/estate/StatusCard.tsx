import { CircleCheck, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Card } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import type { TabProps } from './object-tab';
import { FOLLOW_STATUS, ObjectLink } from './objects';

type Explanation = ReplyOf<'explain-object-status'>;

function Reasons({ id, reachability, consequenceOf, nodesDown, alarms }: Explanation): ReactNode {
  const worst = alarms.items.flatMap((group) => group.worst.map((alarm) => ({ ...alarm, group })));
  const more =
    nodesDown?.truncated ||
    alarms.truncated ||
    alarms.items.some((group) => group.count > group.worst.length);
  if (!reachability && !nodesDown?.total && worst.length === 0) {
    return <Empty icon={CircleCheck} title="No node is known to be down, and no alarm is active" />;
  }
  return (
    <ul className="rows">
      {reachability && (
        <Row
          lead={<State state={reachability.state} />}
          detail={consequenceOf && `Cut off by ${consequenceOf.object}`}
          end={reachability.since && <Time at={reachability.since} />}
        >
          Poll: {reachability.detail}
        </Row>
      )}
      {nodesDown?.items.map((node) => (
        <Row
          key={node.objectId}
          lead={<State state="down" />}
          detail={node.consequenceOf ? `Cut off by ${node.consequenceOf.object}` : node.detail}
          end={<Time at={node.since} />}
        >
          <ObjectLink {...node} />
        </Row>
      ))}
      {worst.map(({ group, ...alarm }) => (
        <Row
          key={alarm.id}
          lead={<State state={alarm.severity} />}
          detail={group.objectId !== id && <ObjectLink {...group} />}
          end={alarm.state}
        >
          <Link className="item-link" to={`/alarms/${alarm.id}`}>
            {alarm.message}
          </Link>
        </Row>
      ))}
      {more && (
        <Row>
          <Link to={`/objects/${id}/alarms`}>There is more. See all its alarms</Link>
        </Row>
      )}
    </ul>
  );
}

export function StatusCard({ object }: TabProps): ReactNode {
  const explanation = useApi('explain-object-status', { object: object.id }, FOLLOW_STATUS);
  const poll = object.class === 'node' && object.managed && (
    <ActionButton icon={RefreshCw} action={() => api.call('force-poll', { object: object.id })} done="Polled">
      Poll now
    </ActionButton>
  );
  const status = object.status === 'maintenance' ? 'in maintenance' : object.status;
  return (
    <Card title={`Why it is ${status}`} actions={poll} flush>
      {object.managed ? (
        <Loaded query={explanation}>{(reasons) => <Reasons {...reasons} />}</Loaded>
      ) : (
        <p className="padded muted">
          {object.archivedAt && 'It is archived, as its source no longer lists it. '}
          It is not polled, and its alarms do not count towards any status.
        </p>
      )}
    </Card>
  );
}
