import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ReplyOf } from '../../api/types';
import { Badge } from '../../components/Badge';
import { Card, Facts } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Empty, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, formatTime } from '../../lib/format';
import { useCollect } from '../inventory/parts';

type Reply = ReplyOf<'what-changed'>;
type Change = Reply['items'][number];

interface Props {
  /** Nodes or containers. By default, the whole estate. */
  nodes?: number[];
  /** By default, since they were last healthy. */
  since?: string;
  isOneNode?: boolean;
}

function Author({ by, nodeId }: Pick<Change, 'by' | 'nodeId'>): ReactNode {
  if (!by) return null;
  const to = {
    change: `/changes/${by.id}`,
    write: `/objects/${nodeId}/changes`,
    terminal: `/terminals/history/${by.id}`,
    log: `/objects/${nodeId}/logs`,
  }[by.kind];
  return (
    <>
      {' '}
      by <PageLink to={to}>{by.summary}</PageLink>
    </>
  );
}

function ChangeRow({ change, showsNode }: { change: Change; showsNode: boolean }): ReactNode {
  const { nodeId, node, nature, summary, lastSeenAt, firstSeenAt } = change;
  return (
    <Row
      lead={nature === 'setting' ? <Badge tone="notice">Setting</Badge> : <Badge>State</Badge>}
      detail={
        <>
          Between {formatTime(lastSeenAt)} and {formatTime(firstSeenAt)}
          <Author {...change} />
        </>
      }
    >
      {showsNode && <Link to={`/objects/${nodeId}/what-changed`}>{node}</Link>}{' '}
      <span className="plain">{summary}</span>
    </Row>
  );
}

function Coverage({ since, takenAt, gaps }: Reply): ReactNode {
  const missing = gaps.map(({ problem, count, nodes }) => (
    <div key={problem}>
      {count > 3 ? counted(count, 'node') : nodes.join(', ')}: {problem}
    </div>
  ));
  return (
    <div className="padded">
      <Facts
        facts={{
          Since: formatTime(since),
          'Last read': takenAt && <Time at={takenAt} />,
          'Not seen': gaps.length > 0 && missing,
        }}
      />
    </div>
  );
}

/** Shows what is stored. It logs in to nodes only when its button is pressed. */
export function WhatChanged({ nodes, since, isOneNode }: Props): ReactNode {
  const enabled = useCan()('use-assistant') && nodes?.length !== 0;
  const query = { nodes, since, refresh: false };
  const options = { enabled, live: ['snapshots' as const] };
  const changes = useList('what-changed', query, options);
  const { data: coverage } = useApi('what-changed', { ...query, limit: 1 }, options);
  const check = useCollect('Check now', async () => ({
    ...(await api.call('take-snapshots', { nodes })),
    skipped: [],
  }));
  if (!enabled) return null;
  return (
    <>
      {check.outcome}
      <Card title={nodes && 'What changed'} actions={check.button} flush>
        {coverage && <Coverage {...coverage} />}
        <Paged list={changes} empty={<Empty icon={GitCompareArrows} title="No change was seen" />}>
          {(items) => (
            <ul className="rows">
              {items.map((change) => (
                <ChangeRow key={change.id} change={change} showsNode={!isOneNode} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}
