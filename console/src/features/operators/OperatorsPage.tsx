import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { LinkButton } from '../../components/Button';
import { Card, Page } from '../../components/Page';
import { Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { KilledNotice, KillSwitch } from './KillSwitch';
import { Budget, NextLook, NoOperators, type Operator, OperatorState } from './parts';

const COLUMNS: Column<Operator>[] = [
  { title: 'State', cell: (operator) => <OperatorState operator={operator} /> },
  {
    title: 'Operator and focus',
    kind: 'main',
    cell: ({ id, name, currentFocus, description }) => (
      <>
        <Link className="item-link" to={`/operators/${id}`}>
          {name}
        </Link>
        <small className="clamp">{currentFocus ?? description}</small>
      </>
    ),
  },
  { title: 'Tokens today', cell: (operator) => <Budget operator={operator} /> },
  { title: 'Last look', minor: true, cell: ({ lastExecutionTime: at }) => at && <Time at={at} /> },
  { title: 'Next look', cell: (operator) => <NextLook operator={operator} /> },
];

export default function OperatorsPage(): ReactNode {
  const operators = useList('list-operators', {}, { live: ['operators', 'settings'] });
  const actions = (
    <>
      <KillSwitch />
      <LinkButton variant="primary" icon={Plus} to="/operators/new">
        New operator
      </LinkButton>
    </>
  );
  return (
    <Page title="Operators" actions={actions}>
      <KilledNotice operators={operators.data ?? []} />
      <Card flush>
        <Paged list={operators} empty={<NoOperators />}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
