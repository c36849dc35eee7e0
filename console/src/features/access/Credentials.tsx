import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { type Credential, useCredentials } from '../../api/whole-lists';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Loaded, Notice, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { filled } from '../../lib/form-values';
import { counted } from '../../lib/format';
import { EMPTY_LOGIN, LoginFields } from '../estate/LoginFields';

type Suspension = ItemOf<'list-suspended-credentials'>;

function CredentialDialog({ credential, onClose }: { credential?: Credential; onClose(): void }): ReactNode {
  const { field, values } = useForm({ name: credential?.name ?? '' });
  const login = useForm({ ...EMPTY_LOGIN, username: credential?.username ?? '' });
  const save = (): Promise<unknown> => {
    const body = { ...values, ...filled(login.values) };
    return credential
      ? api.call('replace-credential', { ...body, id: credential.id })
      : api.call('create-credential', body);
  };
  return (
    <FormDialog
      title={credential ? `Replace ${credential.name}` : 'New credential'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {credential && (
        <Notice tone="info">
          Its secrets are never shown, so give all of them again. One that is left empty is removed.
        </Notice>
      )}
      <TextField label="Name" required autoComplete="off" {...field('name')} />
      <LoginFields form={login} />
    </FormDialog>
  );
}

const COLUMNS: Column<Credential>[] = [
  { title: 'Name', kind: 'main', cell: ({ name }) => <strong>{name}</strong> },
  { title: 'SSH user', cell: ({ username }) => <code>{username}</code> },
  { title: 'Named by', cell: ({ usedBy }) => counted(usedBy, 'object') },
  { title: 'Changed', minor: true, cell: ({ updatedAt }) => <Time at={updatedAt} /> },
  actionsColumn((credential) => (
    <>
      {credential.usedBy === 0 && (
        <RemoveButton
          name={credential.name}
          effect="Its secrets cannot be recovered."
          action={() => api.call('delete-credential', { id: credential.id })}
        />
      )}
      <EditButton
        name={credential.name}
        dialog={(close) => <CredentialDialog credential={credential} onClose={close} />}
      />
    </>
  )),
];

function Suspended({ suspension, name }: { suspension: Suspension; name?: string }): ReactNode {
  const { id, username, stages, refusedBy, suspendedAt } = suspension;
  const text =
    'It is tried again, on one node first. If it is still wrong, further attempts may lock the account.';
  const resume = (
    <ActionButton
      action={() => api.call('resume-credential', { id })}
      confirm={{ title: `Resume ${name ?? username}?`, text, verb: 'Resume' }}
    >
      Resume
    </ActionButton>
  );
  return (
    <Notice tone="warn" action={resume}>
      <strong>{name ?? `A login of ${username}`}</strong> was suspended for {stages.join(' and ')}{' '}
      <Time at={suspendedAt} />. It was refused by {refusedBy.join(', ')}.
    </Notice>
  );
}

export function Credentials(): ReactNode {
  const credentials = useCredentials();
  const suspensions = useList('list-suspended-credentials', {}, { live: ['messages'] });
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <CredentialDialog onClose={close} />}>
      Add credential
    </DialogButton>
  );
  const empty = (
    <Empty icon={KeyRound} title="No shared credentials">
      Store a login once, then choose it for a container. The nodes in it inherit it.
    </Empty>
  );
  return (
    <>
      <Paged list={suspensions} empty={null}>
        {(items) =>
          items.map((item) => (
            <Suspended
              key={item.id}
              suspension={item}
              name={credentials.data?.find(({ id }) => id === item.id)?.name}
            />
          ))
        }
      </Paged>
      <Card title="Shared credentials" actions={add} flush>
        <Loaded query={credentials}>
          {(items) => (items.length > 0 ? <Table items={items} columns={COLUMNS} /> : empty)}
        </Loaded>
      </Card>
    </>
  );
}
