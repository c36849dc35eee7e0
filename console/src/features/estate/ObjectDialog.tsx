import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useCan } from '../../api/session';
import type { InputOf } from '../../api/types';
import { useCredentials } from '../../api/whole-lists';
import { LinesField } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, NumberField, SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { edited, filled } from '../../lib/form-values';
import { EMPTY_LOGIN, LoginFields } from './LoginFields';
import { type ObjectClass, type ObjectDetails, PLATFORM_OPTIONS, type Platform } from './objects';

type Changes = Omit<InputOf<'update-object'>, 'object'>;

interface Values {
  name: string;
  address: string;
  platform: Platform | '';
  description: string;
  tags: string[];
  aliases: string[];
  managed: boolean;
  port: number;
  jumpHostId: number | null;
  legacyAlgorithms: boolean;
  consoleServer: boolean;
  /** `keep`, `own`, `inherit` or the id of a shared credential. */
  login: string;
}

function valuesOf(object: Partial<ObjectDetails>): Values {
  const { name = '', description = '', tags = [], aliases = [], managed = true, ssh = {} } = object;
  const connection = { port: 22, jumpHostId: null, legacyAlgorithms: false, consoleServer: false, ...ssh };
  return {
    name,
    description,
    tags,
    aliases,
    managed,
    ...connection,
    address: object.address ?? '',
    platform: object.platform ?? '',
    login: 'keep',
  };
}

function changesFrom(values: Partial<Values>, ownLogin: typeof EMPTY_LOGIN): Changes {
  const { port, jumpHostId, legacyAlgorithms, consoleServer, login, platform, ...record } = values;
  const ssh = { port, jumpHostId, legacyAlgorithms, consoleServer, ...(login === 'own' && filled(ownLogin)) };
  const changes: Changes = { ...record, platform: platform || undefined };
  if (Object.values(ssh).some((value) => value !== undefined)) changes.ssh = ssh;
  if (login === 'inherit') changes.credentialId = null;
  else if (login && login !== 'own') changes.credentialId = Number(login);
  return changes;
}

function ConnectionFields({
  form: { field },
  detectable,
}: {
  form: FormState<Values>;
  detectable: boolean;
}): ReactNode {
  const platforms = detectable
    ? [{ value: '' as const, label: 'Detect at the first login' }, ...PLATFORM_OPTIONS]
    : PLATFORM_OPTIONS;
  return (
    <>
      <div className="columns">
        <SelectField label="Platform" options={platforms} {...field('platform')} />
        <NumberField label="SSH port" min={1} max={65_535} {...field('port')} />
      </div>
      <ObjectField label="Jump host" only="node" {...field('jumpHostId')} />
      <div className="columns">
        <CheckField
          label="Legacy algorithms"
          hint="Also offer SHA-1 and CBC, for old devices"
          {...field('legacyAlgorithms')}
        />
        <CheckField
          label="Console server"
          hint="The port leads to a serial console"
          {...field('consoleServer')}
        />
      </div>
    </>
  );
}

export function useLoginOptions(isNew: boolean): { value: string; label: string }[] {
  const can = useCan();
  const shared = useCredentials().data ?? [];
  const inherit = "Use its container's";
  return [
    { value: 'keep', label: isNew ? inherit : 'Keep it as it is' },
    { value: 'own', label: 'Give it its own login' },
    ...(can('administer') && !isNew ? [{ value: 'inherit', label: inherit }] : []),
    ...shared.map(({ id, name }) => ({ value: String(id), label: `Shared: ${name}` })),
  ];
}

interface Props {
  title: string;
  objectClass: ObjectClass;
  object: Partial<ObjectDetails>;
  save(changes: Changes): Promise<unknown>;
  onClose(): void;
}

function ObjectDialog({ title, objectClass, object, save, onClose }: Props): ReactNode {
  const [initial] = useState(valuesOf(object));
  const form = useForm(initial);
  const ownLogin = useForm(EMPTY_LOGIN);
  const { field, values } = form;
  const isNew = object.id === undefined;
  const logins = useLoginOptions(isNew);
  const submit = (): Promise<unknown> => save(changesFrom(edited(initial, values), ownLogin.values));
  return (
    <FormDialog title={title} wide submit={isNew ? 'Add' : 'Save'} onSubmit={submit} onClose={onClose}>
      <div className="columns">
        <TextField label="Name" required autoComplete="off" {...field('name')} />
        {objectClass !== 'container' && (
          <TextField
            label="Address"
            hint="A host name or an IP address"
            required={objectClass === 'node'}
            {...field('address')}
          />
        )}
      </div>
      {objectClass === 'node' && <ConnectionFields form={form} detectable={initial.platform === ''} />}
      {objectClass !== 'interface' && <SelectField label="Login" options={logins} {...field('login')} />}
      {values.login === 'own' && <LoginFields form={ownLogin} />}
      <div className="columns">
        <LinesField label="Tags" {...field('tags')} />
        <LinesField label="Aliases" hint="Other names that alerts use for it" {...field('aliases')} />
      </div>
      <TextField
        label="Description"
        hint="The assistant reads this too."
        rows={2}
        maxLength={4000}
        {...field('description')}
      />
      <CheckField
        label="Managed"
        hint="Turning this off stops polling, and its alarms no longer affect any status. It also applies to all objects below."
        {...field('managed')}
      />
    </FormDialog>
  );
}

export function AddDialog({
  parent,
  objectClass,
  onClose,
}: {
  parent: ObjectDetails;
  objectClass: ObjectClass;
  onClose(): void;
}): ReactNode {
  const navigate = useNavigate();
  const save = async (changes: Changes): Promise<void> => {
    const { id } = await api.call('create-object', {
      ...changes,
      name: changes.name ?? '',
      class: objectClass,
      parentId: parent.id,
    });
    if (objectClass !== 'interface') await navigate(`/objects/${id}`);
  };
  return (
    <ObjectDialog
      title={`New ${objectClass} in ${parent.name}`}
      objectClass={objectClass}
      object={{ managed: parent.managed }}
      save={save}
      onClose={onClose}
    />
  );
}

export function EditDialog({ object, onClose }: { object: ObjectDetails; onClose(): void }): ReactNode {
  const save = (changes: Changes): Promise<unknown> =>
    api.call('update-object', { ...changes, object: object.id });
  return (
    <ObjectDialog
      title={`Edit ${object.name}`}
      objectClass={object.class}
      object={object}
      save={save}
      onClose={onClose}
    />
  );
}
