import { ClipboardCheck, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { LinkButton } from '../../components/Button';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { ChangeState, type ChangeSummary } from './changes';

const STATES: ChangeSummary['state'][] = [
  'draft',
  'awaiting-approval',
  'scheduled',
  'running',
  'completed',
  'failed',
  'needs-attention',
  'cancelled',
];

const COLUMNS: Column<ChangeSummary>[] = [
  { title: 'State', cell: ({ state }) => <ChangeState state={state} /> },
  {
    title: 'Change',
    kind: 'main',
    cell: ({ id, title, stopReason }) => (
      <>
        <Link className="item-link" to={`/changes/${id}`}>
          {title}
        </Link>
        <small className="clamp">{stopReason}</small>
      </>
    ),
  },
  { title: 'Nodes done', cell: ({ doneCount, nodeCount }) => `${doneCount} of ${nodeCount}` },
  { title: 'Window', minor: true, cell: ({ windowFrom }) => windowFrom && <Time at={windowFrom} /> },
  { title: 'Author', minor: true, cell: ({ author }) => author },
  { title: 'Drafted', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export default function ChangesPage(): ReactNode {
  const [state, setState] = useParam('state');
  const changes = useList('list-changes', { state }, { live: ['changes', 'approvals', 'tasks'] });
  const actions = (
    <>
      <Filter label="State" value={state} onChange={setState} options={STATES} />
      <LinkButton variant="primary" icon={Plus} to="/changes/new">
        New change
      </LinkButton>
    </>
  );
  const empty = (
    <Empty icon={ClipboardCheck} title="No changes">
      A change checks a node before and after, and rolls itself back. <Link to="/changes/new">Draft one</Link>
      , or ask the assistant to.
    </Empty>
  );
  return (
    <Page title="Planned changes" actions={actions}>
      <Card flush>
        <Paged list={changes} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
