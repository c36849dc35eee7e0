import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted } from '../../lib/format';
import { useParam } from '../../lib/url';
import { Search, useCollect } from './parts';

type Installed = ItemOf<'find-software-package'>;

const COLUMNS: Column<Installed>[] = [
  { title: 'Node', cell: ({ nodeId, node }) => <Link to={`/objects/${nodeId}/inventory`}>{node}</Link> },
  { title: 'Package', kind: 'main', cell: ({ name }) => name },
  { title: 'Version', cell: ({ version }) => version },
  { title: 'Collected', minor: true, cell: ({ collectedAt }) => <Time at={collectedAt} /> },
];

function Matches({ name }: { name: string }): ReactNode {
  const matches = useList('find-software-package', { name });
  const { data } = useApi('find-software-package', { name, limit: 1 });
  return (
    <>
      <Card flush>
        <Paged list={matches} empty={<Empty icon={Package} title="No node is known to have it" />}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
      {data && (
        <p className="muted">
          Searched {counted(data.nodesSearched, 'node')}. Without a list of packages: {data.nodesWithoutList}.
        </p>
      )}
    </>
  );
}

export default function PackagesPage(): ReactNode {
  const [name, setName] = useParam('name');
  const refresh = useCollect('Refresh all nodes', () => api.call('refresh-inventory'));
  return (
    <Page
      title="Packages"
      summary="Which nodes have a package, and in which version"
      actions={refresh.button}
    >
      {refresh.outcome}
      <Search label="Package" hint="openssl, or *ssl*" value={name} onChange={setName} />
      {name && <Matches name={name} />}
    </Page>
  );
}
