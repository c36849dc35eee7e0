import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import type { InputOf, ReplyOf } from '../../api/types';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { NumberField, SecretField, SelectField, TextField } from '../../components/fields';
import { Card, Facts } from '../../components/Page';
import { RemoveButton } from '../../components/row-actions';
import { Loaded } from '../../components/states';
import { filled } from '../../lib/form-values';
import type { TabProps } from '../estate/object-tab';

type Summary = ReplyOf<'get-snmp-login'>;
type Login = Required<InputOf<'set-snmp-login'>>;

const NONE = { value: '', label: 'None' } as const;
const AUTH = (['sha512', 'sha384', 'sha256', 'sha224', 'sha', 'md5'] as const).map((value) => ({
  value,
  label: value.toUpperCase(),
}));
const PRIVACY = [
  { value: 'aes', label: 'AES-128' },
  { value: 'aes256b', label: 'AES-256 (Net-SNMP)' },
  { value: 'aes256r', label: 'AES-256 (Cisco)' },
] as const;

function LoginDialog({
  objectId,
  login,
  onClose,
}: Summary & { objectId: number; onClose(): void }): ReactNode {
  const { values, field } = useForm({
    version: login?.version ?? '3',
    port: login?.port ?? 161,
    community: '',
    username: login?.username ?? '',
    authProtocol: (login?.authProtocol ?? 'sha256') as Login['authProtocol'] | '',
    authPassword: '',
    privProtocol: (login?.privProtocol ?? 'aes') as Login['privProtocol'] | '',
    privPassword: '',
    context: login?.context ?? '',
  });
  const { version, port, community, ...user } = values;
  const save = (): Promise<unknown> =>
    api.call('set-snmp-login', {
      object: objectId,
      version,
      port,
      ...filled(version === '3' ? user : { community }),
    });
  return (
    <FormDialog title="SNMP login" submit="Save" onSubmit={save} onClose={onClose}>
      <SelectField label="Version" options={['3', '2c']} {...field('version')} />
      <NumberField label="Port" {...field('port')} />
      {version === '2c' ? (
        <SecretField label="Community" {...field('community')} />
      ) : (
        <>
          <TextField label="User" required {...field('username')} />
          <SelectField label="Authentication" options={[...AUTH, NONE]} {...field('authProtocol')} />
          <SecretField label="Authentication password" {...field('authPassword')} />
          <SelectField label="Encryption" options={[...PRIVACY, NONE]} {...field('privProtocol')} />
          <SecretField label="Encryption password" {...field('privPassword')} />
          <TextField label="Context" {...field('context')} />
        </>
      )}
    </FormDialog>
  );
}

export function SnmpCard({ object }: TabProps): ReactNode {
  const can = useCan();
  const query = useApi('get-snmp-login', { object: object.id });
  const login = query.data?.login ?? null;
  const actions = can('administer') && (
    <>
      <DialogButton
        icon={KeyRound}
        dialog={(close) => <LoginDialog objectId={object.id} login={login} onClose={close} />}
      >
        Set login
      </DialogButton>
      {login && !login.inherited && (
        <RemoveButton
          name="the SNMP login"
          effect="A container's login applies in its place, if there is one."
          action={() => api.call('delete-snmp-login', { object: object.id })}
        />
      )}
    </>
  );
  const whose = login?.inherited ? 'Inherited from a container' : 'Its own';
  return (
    <Card title="SNMP" actions={actions}>
      <Loaded query={query}>
        {() => (
          <Facts
            facts={{
              Login: login ? whose : 'None',
              Version: login?.version,
              Port: login?.port,
              User: login?.username,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
