import { Plus, Repeat } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { LinkButton } from '../../components/Button';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { type Playbook, PlaybookState } from './playbooks';

const STATES: Playbook['state'][] = [
  'active',
  'suspended',
  'awaiting-approval',
  'watching',
  'draft',
  'retired',
];

const COLUMNS: Column<ItemOf<'list-playbooks'>>[] = [
  { title: 'State', cell: ({ state }) => <PlaybookState state={state} /> },
  {
    title: 'Playbook',
    kind: 'main',
    cell: ({ id, title, reason, alarm }) => (
      <>
        <Link className="item-link" to={`/playbooks/${id}`}>
          {title}
        </Link>
        <small className="clamp">{reason ?? `When an alarm matches /${alarm}/`}</small>
      </>
    ),
  },
  { title: 'Runs in 24 hours', cell: ({ runsToday, maxRunsPerDay }) => `${runsToday} of ${maxRunsPerDay}` },
  { title: 'Nodes', kind: 'number', minor: true, cell: ({ nodeCount }) => nodeCount },
  { title: 'Expires', minor: true, cell: ({ expiresAt }) => <Time at={expiresAt} /> },
];

export default function PlaybooksPage(): ReactNode {
  const [state, setState] = useParam('state');
  const playbooks = useList('list-playbooks', { state }, { live: ['playbooks', 'approvals'] });
  const actions = (
    <>
      <Filter label="State" value={state} onChange={setState} options={STATES} />
      <LinkButton variant="primary" icon={Plus} to="/playbooks/new">
        New playbook
      </LinkButton>
    </>
  );
  const empty = (
    <Empty icon={Repeat} title="No playbooks">
      A playbook is a fix that you approve once. It then runs whenever its alarm comes, within its limits.{' '}
      <Link to="/playbooks/new">Write one</Link>, or open the approval of a fix that has worked.
    </Empty>
  );
  return (
    <Page title="Playbooks" actions={actions}>
      <Card flush>
        <Paged list={playbooks} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
