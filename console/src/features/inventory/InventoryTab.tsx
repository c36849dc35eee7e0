import { Package } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { List } from '../../api/queries';
import { useApi, useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Card, Facts } from '../../components/Page';
import { Empty, Loaded, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import type { TabProps } from '../estate/object-tab';
import { Search, useCollect } from './parts';

const HARDWARE: Column<ItemOf<'get-node-hardware-components'>>[] = [
  { title: 'Component', cell: ({ name }) => name },
  { title: 'Description', kind: 'main', cell: ({ description }) => description },
  { title: 'Model', cell: ({ model }) => model },
  { title: 'Serial number', cell: ({ serial }) => serial },
];

const INTERFACES: Column<ItemOf<'get-node-interfaces'>>[] = [
  { title: 'Interface', cell: ({ name }) => name },
  { title: 'State', cell: ({ state }) => <State state={state} /> },
  { title: 'Addresses', kind: 'main', cell: ({ addresses }) => addresses.join(', ') },
  { title: 'MAC address', minor: true, cell: ({ mac }) => mac && <code>{mac}</code> },
  { title: 'Description', minor: true, cell: ({ description }) => description },
];

const SOFTWARE: Column<ItemOf<'get-node-software-packages'>>[] = [
  { title: 'Package', kind: 'main', cell: ({ name }) => name },
  { title: 'Version', cell: ({ version }) => version },
];

function Listing<Item>(props: {
  title: string;
  list: List<Item>;
  filter: string;
  columns: Column<Item>[];
}): ReactNode {
  return (
    <Card title={props.title} flush>
      <Paged
        list={props.list}
        empty={<Empty icon={Package} title={props.filter ? 'Nothing matches' : 'None collected'} />}
      >
        {(items) => <Table items={items} columns={props.columns} />}
      </Paged>
    </Card>
  );
}

export default function InventoryTab({ object }: TabProps): ReactNode {
  const facts = useApi('get-node-facts', { node: object.id });
  const refresh = useCollect('Refresh', () => api.call('refresh-inventory', { node: object.id }));
  const [filter, setFilter] = useParam('filter');
  const query = { node: object.id, filter };
  const hardware = useList('get-node-hardware-components', query);
  const interfaces = useList('get-node-interfaces', query);
  const software = useList('get-node-software-packages', query);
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
      <Listing title="Hardware" list={hardware} filter={filter} columns={HARDWARE} />
      <Listing title="Interfaces" list={interfaces} filter={filter} columns={INTERFACES} />
      <Listing title="Packages" list={software} filter={filter} columns={SOFTWARE} />
    </>
  );
}
