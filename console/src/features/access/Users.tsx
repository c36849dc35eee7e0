import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useSession } from '../../api/session';
import { type User, useGroups, useUsers } from '../../api/whole-lists';
import { Badge, State } from '../../components/Badge';
import { ChoicesField } from '../../components/compound-fields';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, SecretField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { actionsColumn, EditButton, RemoveButton } from '../../components/row-actions';
import { Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { toast } from '../../components/Toasts';
import { edited } from '../../lib/form-values';
import { ROOT_ID } from '../estate/objects';
import { Holder, RIGHT_OPTIONS } from './rights';

function UserDialog({ user, onClose }: { user?: User; onClose(): void }): ReactNode {
  const { username = '', email, rights = [], groups = [], enabled = true } = user ?? {};
  const [initial] = useState({ username, email: email ?? '', password: '', rights, groups, enabled });
  const { field, values } = useForm(initial);
  const groupOptions = (useGroups().data ?? []).map((group) => ({
    value: group.name,
    hint: group.rights.join(', '),
  }));
  const save = (): Promise<unknown> => {
    const changes = edited(initial, values);
    const body = { ...changes, email: changes.email === '' ? null : changes.email };
    return user
      ? api.call('update-user', { ...body, id: user.id })
      : api.call('create-user', { ...body, username: values.username });
  };
  const passwordHint = user
    ? 'Leave it empty to keep the password. A new password ends their sessions.'
    : 'At least 8 characters. Without one, they can only use API tokens.';
  return (
    <FormDialog
      title={user ? `Edit ${user.username}` : 'New user'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="columns">
        <TextField label="User name" required autoComplete="off" {...field('username')} />
        <TextField label="Email" type="email" autoComplete="off" {...field('email')} />
      </div>
      <SecretField label="Password" hint={passwordHint} {...field('password')} />
      <ChoicesField label="Rights" options={RIGHT_OPTIONS} {...field('rights')} />
      {groupOptions.length > 0 && <ChoicesField label="Groups" options={groupOptions} {...field('groups')} />}
      <CheckField
        label="Enabled"
        hint="Turning this off stops the user's sessions and tokens at once"
        {...field('enabled')}
      />
    </FormDialog>
  );
}

function UserActions({ user }: { user: User }): ReactNode {
  const { userId } = useSession();
  const remove = async (): Promise<void> => {
    const { outcome } = await api.call('delete-user', { id: user.id });
    toast(`${user.username} was ${outcome}`);
  };
  if (user.builtIn) return null;
  return (
    <>
      {user.id !== userId && (
        <RemoveButton
          name={user.username}
          effect="Their tokens stop working. If runs or approvals refer to the user, the account is disabled instead of deleted."
          action={remove}
        />
      )}
      <EditButton name={user.username} dialog={(close) => <UserDialog user={user} onClose={close} />} />
    </>
  );
}

function Login({ enabled, builtIn, hasPassword }: User): ReactNode {
  if (!enabled) return <State state="disabled" />;
  if (builtIn) return <Badge>Built in</Badge>;
  return hasPassword ? 'Password' : 'Tokens only';
}

const COLUMNS: Column<User>[] = [
  {
    title: 'User and own rights',
    kind: 'main',
    cell: ({ username, rights }) => <Holder name={username} rights={rights} />,
  },
  { title: 'Groups', cell: ({ groups }) => groups.join(', ') },
  { title: 'Email', minor: true, cell: ({ email }) => email },
  { title: 'Login', cell: (user) => <Login {...user} /> },
  actionsColumn((user) => <UserActions user={user} />),
];

export function Users(): ReactNode {
  const add = (
    <DialogButton icon={Plus} dialog={(close) => <UserDialog onClose={close} />}>
      Add user
    </DialogButton>
  );
  return (
    <>
      <Card title="Users" actions={add} flush>
        <Loaded query={useUsers()}>{(users) => <Table items={users} columns={COLUMNS} />}</Loaded>
      </Card>
      <p className="muted">
        A new user sees no object. Grant rights on{' '}
        <Link to={`/objects/${ROOT_ID}/rights`}>the whole estate</Link>, or on the Rights tab of a container
        or node.
      </p>
    </>
  );
}
