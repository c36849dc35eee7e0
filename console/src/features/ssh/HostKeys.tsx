import { Fingerprint } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { ItemOf } from '../../api/types';
import { useAdminList } from '../../api/whole-lists';
import { LongTable } from '../../components/LongTable';
import { Card } from '../../components/Page';
import { actionsColumn, RemoveButton } from '../../components/row-actions';
import { mentions, SearchFilter } from '../../components/SearchFilter';
import { Empty, Loaded } from '../../components/states';
import type { Column } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';

type HostKey = ItemOf<'list-host-keys'>;

const COLUMNS: Column<HostKey>[] = [
  { title: 'Server', cell: ({ endpoint }) => <strong>{endpoint}</strong> },
  { title: 'Fingerprint', kind: 'main', cell: ({ fingerprint }) => <code>{fingerprint}</code> },
  { title: 'Type', cell: ({ type }) => type },
  { title: 'Pinned', minor: true, cell: ({ pinnedAt }) => <Time at={pinnedAt} /> },
  actionsColumn(({ id, endpoint }) => (
    <RemoveButton
      verb="Forget"
      name={`the key of ${endpoint}`}
      effect="The next login trusts whichever key it is shown, and sends the credential there. Go ahead only if you know why the key changed."
      action={() => api.call('forget-host-key', { id })}
    />
  )),
];

export function HostKeys(): ReactNode {
  const [text, setText] = useParam('text');
  const keys = useAdminList('list-host-keys');
  const search = (
    <SearchFilter label="Search" placeholder="Address or fingerprint" value={text} onChange={setText} />
  );
  const empty = (
    <Empty icon={Fingerprint} title={text ? 'No host key matches' : 'No host keys yet'}>
      A key is pinned at the first login, and a changed one is refused.
    </Empty>
  );
  return (
    <Card title="Pinned host keys" actions={search} flush>
      <Loaded query={keys}>
        {(all) => {
          const matches = all.filter(({ endpoint, fingerprint }) => mentions(text, endpoint, fingerprint));
          return matches.length > 0 ? <LongTable items={matches} columns={COLUMNS} /> : empty;
        }}
      </Loaded>
    </Card>
  );
}
