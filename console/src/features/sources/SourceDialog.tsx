import { type ReactNode, useState } from 'react';
import type { HttpMethod } from '../../../../features/sources/source-input';
import { api } from '../../api/http';
import type { InputOf, ItemOf } from '../../api/types';
import { ChoicesField } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, SecretField, SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { edited, filled } from '../../lib/form-values';

export type Source = ItemOf<'list-all-sources'>;
type Kind = Source['kind'];

export const KINDS: Record<Kind, { label: string; syncs?: true; logins: LoginKind[] }> = {
  netbox: { label: 'NetBox', syncs: true, logins: ['token'] },
  librenms: { label: 'LibreNMS', syncs: true, logins: ['token'] },
  netxms: { label: 'NetXMS', syncs: true, logins: ['token', 'password'] },
  prometheus: { label: 'Prometheus', logins: ['token', 'password', 'header'] },
  http: { label: 'HTTP resource', logins: ['token', 'password', 'header'] },
};

const LOGINS = {
  token: 'Token',
  password: 'User name and password',
  header: 'Token in a header of its own',
  none: 'None',
  keep: 'Keep the stored one',
};
type LoginKind = keyof typeof LOGINS;

const METHODS: HttpMethod[] = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const ROOT_ID = 1;
const NO_LOGIN = { how: 'token' as LoginKind, token: '', header: '', username: '', password: '' };
type Login = typeof NO_LOGIN;

function loginFrom({ how, token, header, username, password }: Login): InputOf<'update-source'>['login'] {
  return {
    token: { token },
    header: { token, header },
    password: { username, password },
    none: null,
    keep: undefined,
  }[how];
}

function LoginFields({
  field,
  values: { how },
  offered,
}: FormState<Login> & { offered: LoginKind[] }): ReactNode {
  const options = offered.map((value) => ({ value, label: LOGINS[value] }));
  return (
    <div className="columns">
      <SelectField label="Login" options={options} {...field('how')} />
      {how === 'header' && <TextField label="Header" required placeholder="X-Api-Key" {...field('header')} />}
      {(how === 'token' || how === 'header') && <SecretField label="Token" required {...field('token')} />}
      {how === 'password' && (
        <TextField label="User name" required autoComplete="off" {...field('username')} />
      )}
      {how === 'password' && <SecretField label="Password" required {...field('password')} />}
    </div>
  );
}

function valuesOf(source?: Source) {
  const {
    name = '',
    url = '',
    description = '',
    containerId = ROOT_ID,
    syncMinutes,
    settings = {},
  } = source ?? {};
  const { ca = '', filter = '', virtualMachines = false, methods = METHODS.slice(0, 1) } = settings;
  const minutes = String(syncMinutes ?? '');
  return {
    name,
    url,
    description,
    container: containerId,
    syncMinutes: minutes,
    ca,
    filter,
    virtualMachines,
    methods,
  };
}
type Values = ReturnType<typeof valuesOf>;

/** What was typed for another kind, before the kind was changed, is left out. */
function bodyOf(
  kind: Kind,
  { syncMinutes, filter, virtualMachines, methods, container, ...rest }: Values,
): Omit<InputOf<'create-source'>, 'kind' | 'login'> {
  return {
    ...rest,
    container: container ?? undefined,
    ...(KINDS[kind].syncs && { syncMinutes: Number(syncMinutes) || null }),
    ...(kind === 'netbox' && { filter, virtualMachines }),
    ...(kind === 'http' && { methods }),
  };
}

function KindFields({ kind, field }: FormState<Values> & { kind: Kind }): ReactNode {
  const { syncs } = KINDS[kind];
  return (
    <>
      <ObjectField
        label={syncs ? 'Put new nodes in' : 'Open to those who may read'}
        {...field('container')}
      />
      {syncs ? (
        <TextField
          label="Minutes between syncs"
          type="number"
          min={5}
          placeholder="Only on request"
          {...field('syncMinutes')}
        />
      ) : (
        <TextField
          label="Description"
          hint="Tells the model what it holds and how to ask"
          rows={3}
          {...field('description')}
        />
      )}
      {kind === 'netbox' && <TextField label="Filter" placeholder="site=ams&tag=core" {...field('filter')} />}
      {kind === 'netbox' && <CheckField label="Virtual machines too" {...field('virtualMachines')} />}
      {kind === 'http' && (
        <ChoicesField
          label="Methods"
          hint="GET runs at once. Every other request waits for approval"
          options={METHODS.map((value) => ({ value }))}
          {...field('methods')}
        />
      )}
    </>
  );
}

export function SourceDialog({ source, onClose }: { source?: Source; onClose(): void }): ReactNode {
  const [kind, setKind] = useState(source?.kind ?? 'netbox');
  const [initial] = useState(valuesOf(source));
  const form = useForm(initial);
  const login = useForm<Login>({ ...NO_LOGIN, how: source ? 'keep' : 'token' });
  const changeKind = (chosen: Kind): void => {
    setKind(chosen);
    login.field('how').onChange('token');
  };
  const save = (): Promise<unknown> => {
    const body = { ...bodyOf(kind, form.values), login: loginFrom(login.values) };
    if (!source) return api.call('create-source', { ...filled(body), kind });
    return api.call('update-source', {
      ...edited<Omit<InputOf<'update-source'>, 'source'>>(bodyOf(kind, initial), body),
      source: source.id,
    });
  };
  const kinds = Object.entries(KINDS).map(([value, { label }]) => ({ value: value as Kind, label }));
  const logins: LoginKind[] = [...KINDS[kind].logins, 'none'];
  return (
    <FormDialog
      title={source ? `Edit ${source.name}` : 'New source'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="columns">
        {!source && (
          <SelectField label="Kind" name="kind" options={kinds} value={kind} onChange={changeKind} />
        )}
        <TextField
          label="Name"
          hint="Lower-case letters, digits and dashes"
          required
          autoComplete="off"
          {...form.field('name')}
        />
      </div>
      <TextField label="Base URL" type="url" required autoComplete="off" {...form.field('url')} />
      <LoginFields {...login} offered={source ? ['keep', ...logins] : logins} />
      <KindFields {...form} kind={kind} />
      {form.values.url.startsWith('https:') && (
        <TextField
          label="Certificate authority"
          hint="In PEM form, if the system does not trust the server's"
          rows={2}
          {...form.field('ca')}
        />
      )}
    </FormDialog>
  );
}
