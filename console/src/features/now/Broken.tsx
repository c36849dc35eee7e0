import type { UseQueryResult } from '@tanstack/react-query';
import { CircleCheck, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Empty } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, formatCount } from '../../lib/format';

export type Overview = ReplyOf<'operational-status'>;

export function useOverview(): UseQueryResult<Overview> {
  const params = { minSeverity: 'warning', detail: 'full' } as const;
  return useApi('operational-status', params, { live: ['objects', 'alarms', 'events'] });
}

export function total(counts: Record<string, number>): number {
  return Object.values(counts).reduce((sum, count) => sum + count, 0);
}

function Source({ objectId, object }: { objectId: number | null; object: string | null }): ReactNode {
  return objectId ? <Link to={`/objects/${objectId}`}>{object}</Link> : 'No known node';
}

function Quiet({ nodesByStatus }: Overview): ReactNode {
  if (total(nodesByStatus) === 0) return <Empty icon={Server} title="There are no nodes that you can see" />;
  const unknown = nodesByStatus.unknown ?? 0;
  return (
    <Empty icon={CircleCheck} title="No node is down, and no alarm is active">
      {unknown > 0 && `The state of ${counted(unknown, 'node')} is not known.`}
    </Empty>
  );
}

function Rest({ section, noun }: { section: { total: number; items: unknown[] }; noun: string }): ReactNode {
  const rest = section.total - section.items.length;
  return (
    rest > 0 && (
      <li className="muted">
        More {noun}: {formatCount(rest)}
      </li>
    )
  );
}

export function Broken({ overview: status }: { overview: Overview }): ReactNode {
  const { nodesDown, alarms, criticalEvents, faults } = status;
  if (nodesDown.total + alarms.total + criticalEvents.total === 0 && !faults) return <Quiet {...status} />;
  return (
    <ul className="rows">
      {nodesDown.items.map(({ objectId, object, since, detail, consequenceOf }) => (
        <Row
          key={`down ${objectId}`}
          lead={<State state="down" />}
          detail={consequenceOf ? `Cut off by ${consequenceOf.object}` : detail}
          end={<Time at={since} />}
        >
          <Link className="item-link" to={`/objects/${objectId}`}>
            {object}
          </Link>
        </Row>
      ))}
      <Rest section={nodesDown} noun="nodes that are down" />
      {alarms.items.map(
        ({ count, worst: [alarm], ...source }) =>
          alarm && (
            <Row
              key={`alarm ${alarm.id}`}
              lead={<State state={alarm.severity} />}
              detail={
                <>
                  <Source {...source} /> {count > 1 && `has ${counted(count - 1, 'more alarm')}`}
                </>
              }
              end={alarm.state === 'acknowledged' && <State state={alarm.state} />}
            >
              <Link className="item-link clamp" to={`/alarms/${alarm.id}`}>
                {alarm.message}
              </Link>
            </Row>
          ),
      )}
      <Rest section={alarms} noun="objects with alarms" />
      {faults?.items.map(({ summary, seenAt, ...source }) => (
        <Row
          key={`fault ${source.objectId} ${summary}`}
          lead={<State state="warning">Suspect</State>}
          detail={<Source {...source} />}
          end={<Time at={seenAt} />}
        >
          <span className="clamp">{summary}</span>
        </Row>
      ))}
      {faults && <Rest section={faults} noun="faults in snapshots" />}
      {criticalEvents.items.map((event) => (
        <Row
          key={`event ${event.lastId}`}
          lead={<State state="critical" />}
          detail={
            <>
              <Source {...event} /> · {counted(event.count, 'event')} in the last hour
            </>
          }
          end={<Time at={event.lastTime} />}
        >
          <span className="clamp">{event.message}</span>
        </Row>
      ))}
      <Rest section={criticalEvents} noun="critical events" />
    </ul>
  );
}
