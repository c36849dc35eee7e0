import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { LinesField } from '../../components/compound-fields';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { SecretField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';

type Secret = ItemOf<'list-secrets'>;

function SecretDialog({ secret, onClose }: { secret?: Secret; onClose(): void }): ReactNode {
  const { field, values } = useForm({
    name: secret?.name ?? '',
    value: '',
    usableBy: secret?.usableBy ?? [],
  });
  return (
    <FormDialog
      title={secret ? `Edit ${secret.name}` : 'New secret'}
      submit="Save"
      onSubmit={() => api.call('set-secret', { ...values, value: values.value || undefined })}
      onClose={onClose}
    >
      {!secret && <TextField label="Name" required autoComplete="off" {...field('name')} />}
      <SecretField
        label="Value"
        hint={secret ? 'Leave it empty to keep the stored value.' : 'It is never shown again.'}
        required={!secret}
        {...field('value')}
      />
      <LinesField label="Who may use it" hint="Users and groups, besides admins" {...field('usableBy')} />
    </FormDialog>
  );
}

const COLUMNS: Column<Secret>[] = [
  { title: 'In a plan', kind: 'main', cell: ({ name }) => <code>{`{{secret:${name}}}`}</code> },
  { title: 'Who may use it', cell: ({ usableBy }) => ['Admins', ...usableBy].join(', ') },
  { title: 'Value set', minor: true, cell: ({ updatedAt }) => <Time at={updatedAt} /> },
  actionsColumn((secret) => (
    <>
      <RemoveButton
        name={secret.name}
        effect="Its value cannot be recovered, and plans that use it cannot run."
        action={() => api.call('delete-secret', { name: secret.name })}
      />
      <EditButton name={secret.name} dialog={(close) => <SecretDialog secret={secret} onClose={close} />} />
    </>
  )),
];

export function Secrets(): ReactNode {
  const secrets = useList('list-secrets', {});
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <SecretDialog onClose={close} />}>
      Add secret
    </DialogButton>
  );
  const empty = (
    <Empty icon={KeyRound} title="No secrets">
      Store a value such as an SNMP community. A change can then send it without showing it to anyone.
    </Empty>
  );
  return (
    <Card title="Secrets for changes" actions={add} flush>
      <Paged list={secrets} empty={empty}>
        {(items) => <Table items={items} columns={COLUMNS} />}
      </Paged>
    </Card>
  );
}
