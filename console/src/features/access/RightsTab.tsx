import { Lock, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { usePrincipalOptions } from '../../api/whole-lists';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, SelectField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import type { TabProps } from '../estate/object-tab';
import { Holder } from './rights';

type Grant = ItemOf<'list-grants'>;

function GrantDialog({ object, grant, onClose }: TabProps & { grant?: Grant; onClose(): void }): ReactNode {
  const held = grant?.rights ?? [];
  const { field, values } = useForm({
    principalId: String(grant?.principalId ?? ''),
    control: held.includes('control'),
    modify: held.includes('modify'),
  });
  const options = [{ value: '', label: 'Choose…' }, ...usePrincipalOptions()];
  const save = async (): Promise<void> => {
    if (!values.principalId) throw new Error('Choose a user or a group');
    const rights = (['read', 'control', 'modify'] as const).filter(
      (right) => right === 'read' || values[right],
    );
    await api.call('set-grant', { objectId: object.id, principalId: values.principalId, rights });
  };
  return (
    <FormDialog
      title={grant ? `Rights of ${grant.principal}` : 'Grant rights'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!grant && <SelectField label="User or group" options={options} {...field('principalId')} />}
      <p>They can see {object.name} and all below it, and have the assistant read from its nodes.</p>
      <CheckField label="Control" hint="Also change devices and handle alarms" {...field('control')} />
      <CheckField label="Modify" hint="Also add, edit, move and delete objects" {...field('modify')} />
    </FormDialog>
  );
}

function columnsFor({ object }: TabProps): Column<Grant>[] {
  return [
    {
      title: 'Who',
      kind: 'main',
      cell: ({ principal, rights }) => <Holder name={principal} rights={rights} />,
    },
    { title: 'Kind', cell: ({ kind }) => kind },
    {
      title: 'Granted on',
      cell: (grant) =>
        grant.objectId === object.id ? (
          'This object'
        ) : (
          <Link to={`/objects/${grant.objectId}/rights`}>{grant.object}</Link>
        ),
    },
    actionsColumn(
      (grant) =>
        grant.objectId === object.id && (
          <>
            <RemoveButton
              verb="Remove"
              name={grant.principal}
              effect="Rights that were granted further up the tree still hold."
              action={() => api.call('remove-grant', { objectId: object.id, principalId: grant.principalId })}
            />
            <EditButton
              name={grant.principal}
              dialog={(close) => <GrantDialog object={object} grant={grant} onClose={close} />}
            />
          </>
        ),
    ),
  ];
}

export default function RightsTab({ object }: TabProps): ReactNode {
  const grants = useApi('list-grants', { objectId: object.id });
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <GrantDialog object={object} onClose={close} />}>
      Grant rights
    </DialogButton>
  );
  return (
    <Card title="Who has rights, besides the admins" actions={add} flush>
      <Loaded query={grants}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              items={items}
              columns={columnsFor({ object })}
              keyOf={({ objectId, principalId }) => `${objectId} ${principalId}`}
            />
          ) : (
            <Empty icon={Lock} title="Only admins can see this object" />
          )
        }
      </Loaded>
    </Card>
  );
}
