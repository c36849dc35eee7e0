import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import { Card } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import type { Param } from '../../lib/url';
import { useParam } from '../../lib/url';
import { type Asset, textOf, useSchema } from './assets';

const ATTRIBUTES_SHOWN = 3;

/** The assets at or below an object, or all of them. `children` go beside the search. */
export function AssetList(props: { objectId?: number; linked?: Param; children: ReactNode }): ReactNode {
  const { objectId, linked, children } = props;
  const [search, setSearch] = useParam('search');
  const assets = useList('list-assets', { object: objectId, linked, search });
  const shown = useSchema()?.slice(0, ATTRIBUTES_SHOWN) ?? [];
  const columns: Column<Asset>[] = [
    {
      title: 'Asset',
      kind: 'main',
      cell: ({ id, name }) => (
        <Link className="item-link" to={`/register/${id}`}>
          {name}
        </Link>
      ),
    },
    ...shown.map(({ name, label }, index) => ({
      title: label,
      minor: index > 0,
      cell: (asset: Asset) => textOf(asset, name),
    })),
    {
      title: 'Linked to',
      cell: ({ objectId, object }) => object && <Link to={`/objects/${objectId}`}>{object}</Link>,
    },
  ];
  const empty = <Empty icon={Package} title={search || linked ? 'No asset matches' : 'No assets yet'} />;
  return (
    <>
      <div className="row filters">
        <SearchFilter label="Search" placeholder="Name, serial, MAC…" value={search} onChange={setSearch} />
        {children}
      </div>
      <Card flush>
        <Paged list={assets} empty={empty}>
          {(items) => <Table items={items} columns={columns} />}
        </Paged>
      </Card>
    </>
  );
}
