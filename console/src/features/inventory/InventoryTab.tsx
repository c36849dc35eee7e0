import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import type { nodeFacts } from '../../../../features/inventory/facts';
import type { componentRow, freshness, interfaceRow, packageRow } from '../../../../features/inventory/views';
import { useApi, useList } from '../../api/queries';
import type { Reply } from '../../api/types';
import { State } from '../../components/Badge';
import { Card, Facts } from '../../components/Page';
import { Empty, Loaded, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { Search, useCollect } from './parts';

const HARDWARE: Column<Reply<typeof componentRow>>[] = [
  { title: 'Component', cell: ({ name }) => name },
  { title: 'Description', kind: 'main', cell: ({ description }) => description },
  { title: 'Model', cell: ({ model }) => model },
  { title: 'Serial number', cell: ({ serial }) => serial },
];

const INTERFACES: Column<Reply<typeof interfaceRow>>[] = [
  { title: 'Interface', cell: ({ name }) => name },
  { title: 'State', cell: ({ state }) => <State state={state} /> },
  { title: 'Addresses', kind: 'main', cell: ({ addresses }) => addresses.join(', ') },
  { title: 'MAC address', minor: true, cell: ({ mac }) => mac && <code>{mac}</code> },
  { title: 'Description', minor: true, cell: ({ description }) => description },
];

const SOFTWARE: Column<Reply<typeof packageRow>>[] = [
  { title: 'Package', kind: 'main', cell: ({ name }) => name },
  { title: 'Version', cell: ({ version }) => version },
];

function Listing<Item>(props: {
  title: string;
  path: string;
  filter: string;
  columns: Column<Item>[];
}): ReactNode {
  const list = useList<Item>(props.path, { filter: props.filter });
  return (
    <Card title={props.title} flush>
      <Paged
        list={list}
        empty={<Empty icon={Package} title={props.filter ? 'Nothing matches' : 'None collected'} />}
      >
        {(items) => <Table items={items} columns={props.columns} />}
      </Paged>
    </Card>
  );
}

export default function InventoryTab({ object }: TabProps): ReactNode {
  const path = `/v1/objects/${object.id}`;
  const facts = useApi<Reply<typeof nodeFacts> & Reply<typeof freshness>>(`${path}/facts`);
  const refresh = useCollect('Refresh', '/v1/inventory/refresh', { node: object.id });
  const [filter, setFilter] = useParam('filter');
  return (
    <>
      {refresh.outcome}
      <Card title="System" actions={refresh.button}>
        <Loaded query={facts}>
          {({ vendor, model, serial, mac, osVersion, collectedAt, problem }) => (
            <Facts
              facts={{
                Vendor: vendor,
                Model: model,
                'Serial number': serial,
                'MAC address': mac,
                'OS version': osVersion,
                Collected: collectedAt ? <Time at={collectedAt} /> : 'Never',
                'Last attempt': problem,
              }}
            />
          )}
        </Loaded>
      </Card>
      <Search label="Filter" value={filter} onChange={setFilter} />
      <Listing title="Hardware" path={`${path}/hardware`} filter={filter} columns={HARDWARE} />
      <Listing title="Interfaces" path={`${path}/interfaces`} filter={filter} columns={INTERFACES} />
      <Listing title="Packages" path={`${path}/software`} filter={filter} columns={SOFTWARE} />
    </>
  );
}
