import { History, Plus, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { State } from '../../components/Badge';
import { Dialog } from '../../components/Dialog';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Row, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, inWords } from '../../lib/format';
import { type Channel, ChannelDialog } from './ChannelDialog';

/** Deliveries have no live topic, so they are polled. */
const REFRESH = { pollMs: 10_000 };

function Deliveries({ channel, onClose }: { channel: Channel; onClose(): void }): ReactNode {
  const deliveries = useList('list-deliveries', { channel: channel.id }, REFRESH);
  return (
    <Dialog title={`Deliveries to ${channel.name}`} wide onClose={onClose}>
      <Paged list={deliveries} empty={<Empty icon={Send} title="None in the last 7 days" />}>
        {(items) => (
          <ul className="rows">
            {items.map(({ id, state, title, error, createdAt }) => (
              <Row key={id} lead={<State state={state} />} detail={error} end={<Time at={createdAt} />}>
                {title}
              </Row>
            ))}
          </ul>
        )}
      </Paged>
    </Dialog>
  );
}

async function sendTest({ id }: Channel): Promise<void> {
  const { sent, error } = await api.call('test-channel', { channel: id });
  if (!sent) throw new Error(`The test notice was not sent: ${error}`);
}

function Health({ enabled, lastError, lastSentAt }: Channel): ReactNode {
  if (!enabled) return <State state="disabled" />;
  if (lastError) return <State state="failed">Failing</State>;
  return lastSentAt ? (
    <State state="sent">
      Sent <Time at={lastSentAt} />
    </State>
  ) : (
    'Nothing sent yet'
  );
}

function Summary({ name, kind, types, scope, scopeId, recipients, queued, lastError }: Channel): ReactNode {
  const parts = [
    inWords(kind),
    recipients.join(', '),
    types.join(', '),
    scopeId && `about ${scope ?? 'a deleted object'}`,
    queued && `${counted(queued, 'notice')} queued`,
  ];
  return (
    <>
      <strong>{name}</strong>
      <p className="muted small">{parts.filter(Boolean).join(' · ')}</p>
      {lastError && <p className="small">{lastError}</p>}
    </>
  );
}

const COLUMNS: Column<Channel>[] = [
  { title: 'Channel', kind: 'main', cell: (channel) => <Summary {...channel} /> },
  { title: 'State', cell: (channel) => <Health {...channel} /> },
  actionsColumn((channel) => (
    <>
      <ActionButton icon={Send} action={() => sendTest(channel)} done="The test notice was sent">
        Test
      </ActionButton>
      <DialogButton
        variant="quiet"
        icon={History}
        aria-label={`Deliveries to ${channel.name}`}
        dialog={(close) => <Deliveries channel={channel} onClose={close} />}
      />
      <RemoveButton
        name={channel.name}
        effect="What is queued for it is dropped."
        action={() => api.call('delete-channel', { channel: channel.id })}
      />
      <EditButton
        name={channel.name}
        dialog={(close) => <ChannelDialog channel={channel} onClose={close} />}
      />
    </>
  )),
];

export function Channels(): ReactNode {
  const channels = useList('list-channels', {}, REFRESH);
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <ChannelDialog onClose={close} />}>
      Add channel
    </DialogButton>
  );
  const empty = (
    <Empty icon={Send} title="No channels">
      A channel passes alerts and approval requests on to Slack, Mattermost, mail or a webhook.
    </Empty>
  );
  return (
    <Card title="Notification channels" actions={add} flush>
      <Paged list={channels} empty={empty}>
        {(items) => <Table items={items} columns={COLUMNS} />}
      </Paged>
    </Card>
  );
}
