import { Plug, Plus, RefreshCw, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { Badge, State } from '../../components/Badge';
import { CopyButton } from '../../components/CopyButton';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted } from '../../lib/format';
import { type Server, ServerDialog } from './ServerDialog';
import { ToolsDialog } from './ToolsDialog';

/** Every call updates its server's row. That is too often for live updates, so the list is polled. */
const REFRESH = { pollMs: 10_000 };

function Summary({ name, description, address, toolCount, readOnlyCount, lastError }: Server): ReactNode {
  return (
    <>
      <strong>{name}</strong> {description}
      <p className="muted small">
        {address} · {counted(toolCount, 'tool')}, {readOnlyCount} read-only
      </p>
      {lastError && <p className="small">{lastError}</p>}
    </>
  );
}

function Health({ enabled, lastError, lostMarks, checkedAt }: Server): ReactNode {
  if (!enabled) return <State state="disabled" />;
  if (lastError) return <State state="failed">Failing</State>;
  if (lostMarks > 0) return <Badge tone="warn">{counted(lostMarks, 'tool')} changed</Badge>;
  return (
    <State state="done">
      Answered <Time at={checkedAt} />
    </State>
  );
}

const COLUMNS: Column<Server>[] = [
  { title: 'Server', kind: 'main', cell: (server) => <Summary {...server} /> },
  { title: 'State', cell: (server) => <Health {...server} /> },
  actionsColumn((server) => {
    const { name } = server;
    return (
      <>
        <DialogButton icon={Wrench} dialog={(close) => <ToolsDialog name={name} onClose={close} />}>
          Tools
        </DialogButton>
        <ActionButton
          variant="quiet"
          icon={RefreshCw}
          aria-label={`Refresh ${name}`}
          action={() => api.call('refresh-mcp-server', { name })}
          done="Its tools were read again"
        />
        <RemoveButton
          name={name}
          effect="Its tools can no longer be called."
          action={() => api.call('delete-mcp-server', { name })}
        />
        <EditButton name={name} dialog={(close) => <ServerDialog server={server} onClose={close} />} />
      </>
    );
  }),
];

function Endpoint(): ReactNode {
  const address = `${location.origin}/mcp`;
  return (
    <Card title="Nocturne as an MCP server">
      <div className="stack">
        <p>
          Other assistants can call Nocturne's functions at this address, or through <code>nocturne mcp</code>
          . Give each <Link to="/account">a token</Link> that is narrowed to using the assistant. Its reads
          run at once, and its changes wait for approval here.
        </p>
        <div className="row">
          <code>{address}</code>
          <CopyButton label="Copy the address" text={() => address} />
        </div>
      </div>
    </Card>
  );
}

export function Mcp(): ReactNode {
  const servers = useList('list-mcp-servers', {}, REFRESH);
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <ServerDialog onClose={close} />}>
      Add server
    </DialogButton>
  );
  const empty = (
    <Empty icon={Plug} title="No MCP servers">
      A server's tools become a skill. Each call needs approval, unless you mark its tool read-only.
    </Empty>
  );
  return (
    <>
      <Card title="MCP servers" actions={add} flush>
        <Paged list={servers} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
      <Endpoint />
    </>
  );
}
