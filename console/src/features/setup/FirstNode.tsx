import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useAction, useApi } from '../../api/queries';
import type { ObjectName } from '../../api/types';
import { Button } from '../../components/Button';
import { DialogButton } from '../../components/DialogButton';
import { Form, useForm } from '../../components/Form';
import { NumberField, SelectField, TextField } from '../../components/fields';
import { Notice } from '../../components/states';
import { LoginDialog } from './LoginDialog';

type Method = 'password' | 'privateKey';

const METHODS = [
  { value: 'password', label: 'A password' },
  { value: 'privateKey', label: 'A private key' },
] as const;

export function FirstNode(): ReactNode {
  const { values, field } = useForm({
    name: '',
    address: '',
    port: 22,
    username: '',
    method: 'password' as Method,
    password: '',
    privateKey: '',
  });
  const { name, address, port, username, method } = values;
  const add = (): Promise<unknown> =>
    api.call('create-object', {
      class: 'node',
      name,
      address,
      ssh: { port, username, [method]: values[method] },
    });
  return (
    <Form submit="Add the node" onSubmit={add}>
      <p className="muted">
        A server or network device that this machine reaches over SSH. Its login is stored encrypted.
      </p>
      <div className="columns">
        <TextField label="Name" required placeholder="web-1" {...field('name')} />
        <TextField label="Address" required placeholder="Host name or IP address" {...field('address')} />
        <NumberField label="SSH port" min={1} max={65_535} {...field('port')} />
      </div>
      <div className="columns">
        <TextField label="SSH user" required autoComplete="off" {...field('username')} />
        <SelectField label="Logs in with" options={METHODS} {...field('method')} />
        {method === 'password' && (
          <TextField
            label="Password"
            type="password"
            required
            autoComplete="new-password"
            {...field('password')}
          />
        )}
      </div>
      {method === 'privateKey' && (
        <TextField label="Private key" rows={4} required spellCheck={false} {...field('privateKey')} />
      )}
    </Form>
  );
}

export function LoginTest({ node }: { node: ObjectName }): ReactNode {
  const object = useApi('get-object', { object: node.id }).data;
  const { mutate, data, error, isPending } = useAction(() =>
    api.call('check-nodes', {
      names: [node.id],
    }),
  );
  const check = data?.items[0];
  return (
    <div className="stack tight">
      <div className="row">
        <p className="fill">
          <Link to={`/objects/${node.id}`}>{node.name}</Link>{' '}
          <span className="muted">The test also finds out its platform.</span>
        </p>
        <Button disabled={isPending} onClick={() => mutate()}>
          {isPending ? 'Testing…' : 'Test the login'}
        </Button>
        {object && (
          <DialogButton
            dialog={(close) => <LoginDialog node={object} onSaved={() => mutate()} onClose={close} />}
          >
            Correct the login
          </DialogButton>
        )}
      </div>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {check?.login && (
        <Notice tone="good">The login works. Platform: {check.platform ?? 'not recognised'}.</Notice>
      )}
      {check?.problem && <Notice tone={check.login ? 'warn' : 'bad'}>{check.problem}</Notice>}
    </div>
  );
}
