import { KeyRound, Plus, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { actionsColumn, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { Holder } from './rights';
import { type Revocation, RevokedDialog, RotateDialog, type Token, TokenDialog } from './TokenDialogs';

const nameOf = ({ name, id }: Token): string => name ?? `Session ${id}`;

const COLUMNS: Column<Token>[] = [
  {
    title: 'Name',
    kind: 'main',
    cell: (token) => (
      <>
        <Holder name={nameOf(token)} rights={token.rights ?? []} />
        {token.suspended && <Badge tone="warn">Suspended since a restore</Badge>}
        {token.parent && <small>Made with the token {token.parent}</small>}
      </>
    ),
  },
  { title: 'User', cell: ({ username }) => username },
  { title: 'Created', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    title: 'Last used',
    minor: true,
    cell: ({ lastUsedAt }) => (lastUsedAt ? <Time at={lastUsedAt} /> : 'Never'),
  },
  { title: 'Expires', cell: ({ expiresAt }) => (expiresAt ? <Time at={expiresAt} /> : 'No expiry') },
];

function Actions({ token, onRevoked }: { token: Token; onRevoked(outcome: Revocation): void }): ReactNode {
  const isAdmin = useCan()('administer');
  const isApi = token.kind === 'api';
  const revoke = async (): Promise<void> => {
    const outcome = await api.call('revoke-token', { id: token.id });
    if (outcome.revoked.length + outcome.held.length + outcome.approvalsWithdrawn > 1) onRevoked(outcome);
  };
  const more = isApi ? ' The tokens that it made are revoked too, and their work is held.' : '';
  return (
    <>
      {token.suspended && isAdmin && (
        <ActionButton
          aria-label={`Confirm ${token.name}`}
          action={() => api.call('confirm-tokens', { ids: [token.id] })}
        >
          Confirm
        </ActionButton>
      )}
      {isApi && (
        <DialogButton
          variant="quiet"
          icon={RefreshCw}
          aria-label={`Rotate ${token.name}`}
          dialog={(close) => <RotateDialog token={token} onClose={close} />}
        />
      )}
      <RemoveButton
        verb="Revoke"
        name={nameOf(token)}
        effect={`Whatever uses it is refused from now on.${more}`}
        action={revoke}
      />
    </>
  );
}

/** One user's API tokens and sessions, or everybody's. */
export function Tokens({ userId }: { userId: number | undefined }): ReactNode {
  const tokens = useList('list-tokens', { userId });
  const sessions = useList('list-tokens', { userId, kind: 'session' });
  const [revoked, setRevoked] = useState<Revocation>();
  const columns = [
    ...COLUMNS,
    actionsColumn((token: Token) => <Actions token={token} onRevoked={setRevoked} />),
  ];
  const table = (items: Token[]): ReactNode => <Table items={items} columns={columns} />;
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <TokenDialog forOthers={!userId} onClose={close} />}>
      New token
    </DialogButton>
  );
  return (
    <>
      <Card title="API tokens" actions={add} flush>
        <Paged
          list={tokens}
          empty={
            <Empty icon={KeyRound} title="No API tokens">
              Scripts and alert senders use them in place of a password.
            </Empty>
          }
        >
          {table}
        </Paged>
      </Card>
      {revoked && <RevokedDialog outcome={revoked} onClose={() => setRevoked(undefined)} />}
      <Card title="Sessions" flush>
        <Paged list={sessions} empty={null}>
          {table}
        </Paged>
      </Card>
    </>
  );
}

export function AllTokens(): ReactNode {
  return <Tokens userId={undefined} />;
}
