import type { ReactNode } from 'react';
import type { ReplyOf } from '../../api/types';
import { Badge } from '../../components/Badge';
import { LongTable } from '../../components/LongTable';
import { Card } from '../../components/Page';
import { Notice } from '../../components/states';
import type { Column } from '../../components/Table';
import { formatCount } from '../../lib/format';
import { PLATFORM_NAMES } from '../estate/objects';

export type Report = ReplyOf<'import-nodes'>;
type Node = Report['nodes'][number];

/** Updates come first, as they replace what is there. */
const ACTIONS = {
  update: { order: 0, badge: <Badge tone="warn">Update</Badge> },
  create: { order: 1, badge: <Badge tone="good">New</Badge> },
  none: { order: 2, badge: <Badge>Unchanged</Badge> },
};

function detailsOf({ changes, container, jumpHost, username, tags }: Node): string {
  const edits = changes.filter((field) => field !== 'container');
  return [
    edits.length > 0 && `changes ${edits.join(', ')}`,
    container && `${changes.includes('container') ? 'moves to' : 'in'} ${container}`,
    jumpHost && `through ${jumpHost}`,
    username && `as ${username}`,
    tags.length > 0 && `tags ${tags.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

const COLUMNS: Column<Node>[] = [
  { title: 'Line', kind: 'number', minor: true, cell: ({ line }) => line },
  { title: 'Action', cell: ({ action }) => ACTIONS[action].badge },
  {
    title: 'Node',
    kind: 'main',
    cell: (node) => (
      <>
        <strong>{node.name}</strong> <small>{detailsOf(node)}</small>
      </>
    ),
  },
  { title: 'Address', cell: ({ address, port }) => (port === 22 ? address : `${address}, port ${port}`) },
  { title: 'Platform', cell: ({ platform }) => platform && PLATFORM_NAMES[platform] },
];

export function ImportPreview({ report, action }: { report: Report; action: ReactNode }): ReactNode {
  const nodes = report.nodes.toSorted((a, b) => ACTIONS[a.action].order - ACTIONS[b.action].order);
  const title = `${formatCount(report.created)} new, ${formatCount(report.updated)} to update, ${formatCount(report.unchanged)} unchanged`;
  return (
    <>
      {report.notes.length > 0 && (
        <Notice tone="warn">
          {report.notes.map(({ line, count, text }) => (
            <p key={text}>
              Line {line}
              {count > 1 && ` and ${count - 1} more`}: {text}
            </p>
          ))}
        </Notice>
      )}
      <Card title={title} actions={action} flush>
        <LongTable items={nodes} columns={COLUMNS} keyOf={({ name }) => name} />
      </Card>
    </>
  );
}
