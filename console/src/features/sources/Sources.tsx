import { Cable, Plus, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Badge, State } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { toast } from '../../components/Toasts';
import { counted } from '../../lib/format';
import { KINDS, type Source, SourceDialog } from './SourceDialog';
import { countsOf, SyncDialog } from './SyncDialog';

/** Syncs have no live topic, so they are polled. */
const REFRESH = { pollMs: 10_000 };

async function test({ id }: Source): Promise<void> {
  const { ok, text } = await api.call('test-source', { source: id });
  if (!ok) throw new Error(text);
  toast(text);
}

function Summary({ name, kind, url, container, syncMinutes, settings, lastSync }: Source): ReactNode {
  const parts = [
    KINDS[kind].label,
    url,
    container ?? 'its container was deleted',
    syncMinutes && `every ${counted(syncMinutes, 'minute')}`,
    settings.methods?.join(', '),
  ];
  return (
    <>
      <strong>{name}</strong>
      <p className="muted small">{parts.filter(Boolean).join(' · ')}</p>
      {lastSync && <p className="small">{lastSync.problems[0] ?? countsOf(lastSync)}</p>}
    </>
  );
}

function LastSync({ kind, lastSync, syncedAt }: Source): ReactNode {
  if (!lastSync || !syncedAt) return KINDS[kind].syncs && 'Never';
  const { outcome, heldCount } = lastSync;
  const when = <Time at={syncedAt} />;
  if (outcome === 'failed') return <State state="failed">Failed {when}</State>;
  if (outcome === 'partial') return <Badge tone="warn">Partial {when}</Badge>;
  if (heldCount > 0) return <Badge tone="warn">{counted(heldCount, 'change')} held</Badge>;
  return <State state="done">Synced {when}</State>;
}

function Actions(source: Source): ReactNode {
  const { id, name, kind } = source;
  return (
    <>
      {KINDS[kind].syncs && (
        <DialogButton icon={RefreshCw} dialog={(close) => <SyncDialog source={source} onClose={close} />}>
          Preview and sync
        </DialogButton>
      )}
      <ActionButton action={() => test(source)}>Test</ActionButton>
      <RemoveButton
        name={name}
        effect={
          KINDS[kind].syncs ? 'Its links are removed. Its nodes stay.' : 'Models can no longer query it.'
        }
        action={() => api.call('delete-source', { source: id })}
      />
      <EditButton name={name} dialog={(close) => <SourceDialog source={source} onClose={close} />} />
    </>
  );
}

const COLUMNS: Column<Source>[] = [
  { title: 'Source', kind: 'main', cell: (source) => <Summary {...source} /> },
  { title: 'Last sync', cell: (source) => <LastSync {...source} /> },
  actionsColumn((source) => <Actions {...source} />),
];

export function Sources(): ReactNode {
  const sources = useList('list-all-sources', {}, REFRESH);
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <SourceDialog onClose={close} />}>
      Add source
    </DialogButton>
  );
  const empty = (
    <Empty icon={Cable} title="No sources">
      Sync nodes and links from NetBox, LibreNMS or NetXMS, or let the assistant query Prometheus or an HTTP
      API.
    </Empty>
  );
  return (
    <Card title="Sources" actions={add} flush>
      <Paged list={sources} empty={empty}>
        {(items) => <Table items={items} columns={COLUMNS} />}
      </Paged>
    </Card>
  );
}
