import { Plus, UsersRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { type Group, useGroups, useUsers } from '../../api/whole-lists';
import { ChoicesField } from '../../components/compound-fields';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { edited } from '../../lib/form-values';
import { Holder, RIGHT_OPTIONS } from './rights';

function GroupDialog({ group, onClose }: { group?: Group; onClose(): void }): ReactNode {
  const { name = '', rights = [], members = [] } = group ?? {};
  const [initial] = useState({ name, rights, members });
  const { field, values } = useForm(initial);
  const people = (useUsers().data ?? []).filter(({ builtIn }) => !builtIn);
  const save = (): Promise<unknown> =>
    group
      ? api.call('update-group', { ...edited(initial, values), id: group.id })
      : api.call('create-group', values);
  return (
    <FormDialog
      title={group ? `Edit ${group.name}` : 'New group'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required autoComplete="off" {...field('name')} />
      <ChoicesField label="Rights" options={RIGHT_OPTIONS} {...field('rights')} />
      <ChoicesField
        label="Members"
        options={people.map(({ username }) => ({ value: username }))}
        {...field('members')}
      />
    </FormDialog>
  );
}

const COLUMNS: Column<Group>[] = [
  {
    title: 'Group',
    kind: 'main',
    cell: ({ name, rights, members }) => (
      <>
        <Holder name={name} rights={rights} />
        <small>{members.join(', ') || 'No members'}</small>
      </>
    ),
  },
  actionsColumn((group) => (
    <>
      <RemoveButton
        name={group.name}
        effect="Its members stay, but lose what was granted to the group."
        action={() => api.call('delete-group', { id: group.id })}
      />
      <EditButton name={group.name} dialog={(close) => <GroupDialog group={group} onClose={close} />} />
    </>
  )),
];

export function Groups(): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <GroupDialog onClose={close} />}>
      Add group
    </DialogButton>
  );
  const empty = (
    <Empty icon={UsersRound} title="No groups">
      A group gives its rights to all its members.
    </Empty>
  );
  return (
    <Card title="Groups" actions={add} flush>
      <Loaded query={useGroups()}>
        {(groups) => (groups.length > 0 ? <Table items={groups} columns={COLUMNS} /> : empty)}
      </Loaded>
    </Card>
  );
}
