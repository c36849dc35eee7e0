import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';

type Terminal = ItemOf<'list-terminal-sessions'>;

export function CloseButton({ terminal: { id, user, node } }: { terminal: Terminal }): ReactNode {
  const text = `${user}'s session on ${node} ends at once, with whatever runs in it.`;
  return (
    <ActionButton
      action={() => api.call('close-terminal', { id })}
      confirm={{ title: `Close terminal ${id}?`, text, verb: 'Close it' }}
    >
      Close
    </ActionButton>
  );
}

export function History({ nodeId }: { nodeId?: number }): ReactNode {
  const terminals = useList('list-terminal-sessions', { nodeId });
  const isAdmin = useCan()('administer');
  const columns: Column<Terminal>[] = [
    {
      title: 'Terminal',
      cell: ({ id }) => (isAdmin ? <Link to={`/terminals/history/${id}`}>Record {id}</Link> : id),
    },
    { title: 'Node', cell: ({ node }) => node },
    { title: 'User', cell: ({ user }) => user },
    { title: 'Opened', minor: true, cell: ({ openedAt }) => <Time at={openedAt} /> },
    {
      title: 'End',
      kind: 'main',
      cell: (terminal) => (terminal.closedAt ? terminal.closeReason : <CloseButton terminal={terminal} />),
    },
  ];
  return (
    <Paged list={terminals} empty={<Empty icon={SquareTerminal} title="No terminal has been opened" />}>
      {(items) => <Table items={items} columns={columns} />}
    </Paged>
  );
}
