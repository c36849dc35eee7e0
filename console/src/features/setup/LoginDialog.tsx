import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, TextField } from '../../components/fields';
import { filled } from '../../lib/form-values';
import { EMPTY_LOGIN, LoginFields } from '../estate/LoginFields';
import type { ObjectDetails } from '../estate/objects';

interface Props {
  node: ObjectDetails;
  onSaved(): void;
  onClose(): void;
}

export function LoginDialog({ node, onSaved, onClose }: Props): ReactNode {
  const { values, field } = useForm({ address: node.address ?? '', port: node.ssh.port ?? 22 });
  const login = useForm(EMPTY_LOGIN);
  const save = async (): Promise<void> => {
    const ssh = { port: values.port, ...filled(login.values) };
    await api.call('update-object', { object: node.id, address: values.address, ssh });
    onSaved();
  };
  return (
    <FormDialog
      title={`The login of ${node.name}`}
      wide
      submit="Save and test"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="columns">
        <TextField label="Address" required {...field('address')} />
        <NumberField label="SSH port" min={1} max={65_535} {...field('port')} />
      </div>
      <LoginFields form={login} />
    </FormDialog>
  );
}
