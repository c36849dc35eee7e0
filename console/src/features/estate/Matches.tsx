import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { type QueryOf, useList } from '../../api/queries';
import type { InputOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Badge, State } from '../../components/Badge';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { filled } from '../../lib/form-values';
import { FOLLOW_STATUS, type ObjectRow, PLATFORM_NAMES } from './objects';
import { isSelectable, type Selection } from './selection';

function nameColumn(selection: Selection, shown: ObjectRow[]): Column<ObjectRow> {
  const cell = (object: ObjectRow): ReactNode => (
    <div className="row">
      {isSelectable(object) && (
        <input
          type="checkbox"
          aria-label={`Select ${object.name}`}
          checked={selection.has(object)}
          onChange={({ nativeEvent }) =>
            selection.toggle(object, (nativeEvent as MouseEvent).shiftKey ? shown : undefined)
          }
        />
      )}
      <Link className="item-link" to={`/objects/${object.id}`}>
        {object.name}
      </Link>
      {object.tags.map((tag) => (
        <Badge key={tag}>{tag}</Badge>
      ))}
    </div>
  );
  return { title: 'Name', kind: 'main', cell };
}

const COLUMNS: Column<ObjectRow>[] = [
  { title: 'Address', cell: ({ address }) => address },
  { title: 'Kind', cell: (object) => (object.platform ? PLATFORM_NAMES[object.platform] : object.class) },
  { title: 'Status', cell: ({ status }) => <State state={status} /> },
];

/** The objects that pass a filter, wherever they are in the tree. */
export function Matches({
  filter,
  selection,
}: {
  filter: QueryOf<'find-objects'>;
  selection: Selection;
}): ReactNode {
  const objects = useList('find-objects', filter, FOLLOW_STATUS);
  // Also those on pages that are not shown yet.
  const selectAll = async (): Promise<void> =>
    selection.add(
      await api.list('find-objects', { ...filled(filter), class: 'node' } as InputOf<'find-objects'>),
    );
  return (
    <Paged list={objects} empty={<Empty icon={Search} title="Nothing matches" />}>
      {(items) => (
        <>
          <div className="padded">
            <ActionButton action={selectAll}>Select all matching nodes</ActionButton>
          </div>
          <Table items={items} columns={[nameColumn(selection, items), ...COLUMNS]} />
        </>
      )}
    </Paged>
  );
}
