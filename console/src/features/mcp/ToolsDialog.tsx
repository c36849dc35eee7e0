import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ReplyOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { Exact, Output } from '../../components/Code';
import { Dialog } from '../../components/Dialog';
import { actionsColumn } from '../../components/row-actions';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';

type Detail = ReplyOf<'get-mcp-server'>;
type Tool = Detail['tools'][number];

function About({ name, description, hints, parameters, problem }: Tool): ReactNode {
  return (
    <>
      <strong>
        <Exact text={name} />
      </strong>
      <p className="small">
        <Exact text={description} />
      </p>
      {hints.length > 0 && <p className="muted small">The server calls it {hints.join(', ')}.</p>}
      {problem ? (
        <p className="muted small">{problem}.</p>
      ) : (
        <details className="small">
          <summary>Parameters</summary>
          <Output value={parameters} />
        </details>
      )}
    </>
  );
}

function Standing({ problem, readOnly, markLost }: Tool): ReactNode {
  if (problem) return <Badge tone="bad">Not offered</Badge>;
  if (readOnly) return <Badge tone="good">Read-only</Badge>;
  return markLost ? (
    <Badge tone="warn">Changed: needs approval</Badge>
  ) : (
    <Badge tone="neutral">Needs approval</Badge>
  );
}

function MarkButton({ server, tool }: { server: string; tool: Tool }): ReactNode {
  const { id, name, digest, readOnly, problem } = tool;
  const action = (): Promise<unknown> =>
    api.call('mark-mcp-tool', { name: server, toolId: id, readOnly: !readOnly, digest });
  if (problem) return null;
  if (readOnly) {
    return <ActionButton action={action}>Require approval</ActionButton>;
  }
  const confirm = {
    title: `Mark ${name} read-only?`,
    text: 'Any run may then call it, with any arguments and no approval. Do so only if it can change nothing, and the server may be told whatever a model knows.',
    verb: 'Mark it',
  };
  return (
    <ActionButton confirm={confirm} action={action}>
      Mark read-only
    </ActionButton>
  );
}

export function ToolsDialog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const columns: Column<Tool>[] = [
    { title: 'Tool', kind: 'main', cell: (tool) => <About {...tool} /> },
    { title: 'State', cell: (tool) => <Standing {...tool} /> },
    actionsColumn((tool) => <MarkButton server={name} tool={tool} />),
  ];
  return (
    <Dialog title={`Tools of ${name}`} wide onClose={onClose}>
      <Loaded query={useApi('get-mcp-server', { name })}>
        {({ tools }) =>
          tools.length > 0 ? (
            <Table items={tools} columns={columns} />
          ) : (
            <Empty icon={Wrench} title="It offers no tools" />
          )
        }
      </Loaded>
    </Dialog>
  );
}
