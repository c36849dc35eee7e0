import { Siren } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { Card } from '../../components/Page';
import { actionsColumn, RemoveButton } from '../../components/row-actions';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { ConnectButton } from './ConnectDialog';
import { keyOf, LatestAlert, type Sender, SenderState, useSenders } from './senders';

function Summary(sender: Sender): ReactNode {
  const { name, format, username, expiresAt } = sender;
  return (
    <>
      <strong>{name}</strong>
      <p className="muted small">
        {format} · token of {username} ·{' '}
        {expiresAt ? (
          <>
            expiry <Time at={expiresAt} />
          </>
        ) : (
          'does not expire'
        )}
      </p>
      <p className="small">
        <LatestAlert {...sender} />
      </p>
    </>
  );
}

const COLUMNS: Column<Sender>[] = [
  { title: 'Sender', kind: 'main', cell: (sender) => <Summary {...sender} /> },
  { title: 'State', cell: (sender) => <SenderState {...sender} /> },
  actionsColumn(({ name, tokenId }) => (
    <RemoveButton
      verb="Disconnect"
      name={name}
      effect="Its token is revoked, so everything that uses the token is refused. Its alarms stay."
      action={() => api.call('revoke-token', { id: tokenId })}
    />
  )),
];

export function Monitoring(): ReactNode {
  return (
    <Card title="Monitoring" actions={<ConnectButton />} flush>
      <Loaded query={useSenders()}>
        {({ items }) =>
          items.length > 0 ? (
            <Table items={items} keyOf={keyOf} columns={COLUMNS} />
          ) : (
            <Empty icon={Siren} title="No monitoring is connected">
              Alerts from Alertmanager, Grafana, Zabbix, LibreNMS or a script become alarms, and wake the
              operators.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
