import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { formatTime } from '../../lib/format';

type Window = ItemOf<'list-maintenance'>;

const COLUMNS: Column<Window>[] = [
  { title: 'State', cell: ({ state }) => <State state={state} /> },
  {
    title: 'Object',
    kind: 'main',
    cell: ({ objectId, object, reason }) => (
      <>
        <Link to={`/objects/${objectId}`}>{object}</Link>
        <small className="clamp">{reason}</small>
      </>
    ),
  },
  { title: 'From', cell: ({ startsAt }) => formatTime(startsAt) },
  { title: 'Until', cell: ({ endsAt }) => formatTime(endsAt) },
  { title: 'By', minor: true, cell: ({ user }) => user },
  {
    title: 'Actions',
    cell: ({ id, state, mayEnd }) =>
      mayEnd && (
        <ActionButton action={() => api.call('end-maintenance', { id })}>
          {state === 'active' ? 'End now' : 'Call off'}
        </ActionButton>
      ),
  },
];

export function Windows({ object }: { object?: number }): ReactNode {
  const windows = useList('list-maintenance', { object }, { live: ['alarms'] });
  const empty = (
    <Empty icon={Wrench} title="No maintenance is under way or planned">
      Start it on an object's Maintenance tab. Its alarms are held back until the window ends.
    </Empty>
  );
  return (
    <Paged list={windows} empty={empty}>
      {(items) => <Table items={items} columns={COLUMNS} />}
    </Paged>
  );
}
