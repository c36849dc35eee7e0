import { FileClock } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { FOLLOW_ASSETS } from './assets';

type Change = ItemOf<'get-asset-change-log'>;

function describe({ operation, attribute, oldValue, newValue }: Change): string {
  const was = oldValue === null ? '' : ` (was ${oldValue})`;
  const sentences: Record<Change['operation'], string> = {
    create: 'Created',
    rename: `Renamed to ${newValue}${was}`,
    set: `Set ${attribute} to ${newValue}${was}`,
    autofill: `Filled ${attribute} with ${newValue} from the node${was}`,
    clear: `Deleted ${attribute}${was}`,
    link: `Linked to ${newValue}`,
    unlink: `Unlinked from ${oldValue}`,
    delete: 'Deleted',
  };
  return sentences[operation];
}

function Author({ user, runId }: Change): ReactNode {
  return (
    <>
      {user ?? 'The object was deleted'} {runId && <Link to={`/runs/${runId}`}>in run {runId}</Link>}
    </>
  );
}

const ASSET: Column<Change> = {
  title: 'Asset',
  cell: ({ assetId, asset }) => <Link to={`/register/${assetId}`}>{asset}</Link>,
};
const COLUMNS: Column<Change>[] = [
  { title: 'Change', kind: 'main', cell: describe },
  { title: 'By', cell: (change) => <Author {...change} /> },
  { title: 'When', cell: ({ time }) => <Time at={time} /> },
];

/** Of one asset, or of all. */
export function ChangeLog({ assetId }: { assetId?: number }): ReactNode {
  const changes = useList('get-asset-change-log', { assetId }, FOLLOW_ASSETS);
  return (
    <Paged list={changes} empty={<Empty icon={FileClock} title="No changes" />}>
      {(items) => <Table items={items} columns={assetId ? COLUMNS : [ASSET, ...COLUMNS]} />}
    </Paged>
  );
}
