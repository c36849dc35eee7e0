import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import type { ReplyOf } from '../../api/types';
import { useGroups } from '../../api/whole-lists';
import { Button } from '../../components/Button';
import { FieldGroup } from '../../components/compound-fields';
import { type Bound, FormDialog, useForm } from '../../components/Form';
import { NumberField, Options, SecretField, SelectField, TextField } from '../../components/fields';
import { filled } from '../../lib/form-values';

export type Provider = NonNullable<ReplyOf<'get-sso'>['provider']>;
type Mapping = Provider['mappings'][number];

const OFFLINE_ACCESS: { value: Provider['offlineAccess']; label: string }[] = [
  { value: 'consent', label: 'Ask each person for consent' },
  { value: 'preapproved', label: 'Already approved at the provider' },
  { value: 'off', label: 'Do not ask for it' },
];

function MappingsField({ value: mappings, onChange }: Bound<Mapping[]>): ReactNode {
  const groups = (useGroups().data ?? []).map(({ name }) => ({ value: name, label: name }));
  const edit = (index: number, changes: Partial<Mapping>): void =>
    onChange(mappings.map((mapping, at) => (at === index ? { ...mapping, ...changes } : mapping)));
  const hint =
    'A value of the claim, and the group that it gives. * is everyone. Make the groups under Groups first.';
  return (
    <FieldGroup label="Groups" hint={hint}>
      {mappings.map(({ claim, group }, index) => (
        <div className="mapping" key={index}>
          <input
            aria-label={`Value ${index + 1}`}
            required
            value={claim}
            onChange={(event) => edit(index, { claim: event.target.value })}
          />
          <select
            aria-label={`Group ${index + 1}`}
            required
            value={group}
            onChange={(event) => edit(index, { group: event.target.value })}
          >
            <Options options={[{ value: '', label: 'Choose a group' }, ...groups]} />
          </select>
          <Button
            variant="quiet"
            icon={Trash2}
            aria-label={`Remove mapping ${index + 1}`}
            onClick={() => onChange(mappings.filter((_, at) => at !== index))}
          />
        </div>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...mappings, { claim: '', group: '' }])}>
          Add mapping
        </Button>
      </div>
    </FieldGroup>
  );
}

export function ProviderDialog({
  provider,
  onClose,
}: {
  provider: Provider | null;
  onClose(): void;
}): ReactNode {
  const {
    label = '',
    issuer = '',
    clientId = '',
    scopes = 'openid profile email',
    groupsClaim = 'groups',
    sessionHours = 12,
    confirmHours = 72,
    offlineAccess = 'consent',
    mappings = [{ claim: '', group: '' }],
  } = provider ?? {};
  const { field, values } = useForm({
    label,
    issuer,
    clientId,
    clientSecret: '',
    scopes,
    groupsClaim,
    sessionHours,
    confirmHours,
    offlineAccess,
    mappings,
  });
  return (
    <FormDialog
      title="Single sign-on"
      submit="Save"
      onSubmit={() => api.call('set-sso', filled(values))}
      onClose={onClose}
    >
      <TextField label="Issuer" type="url" required placeholder="https://" {...field('issuer')} />
      <div className="columns">
        <TextField label="Client ID" required autoComplete="off" {...field('clientId')} />
        <SecretField
          label="Client secret"
          hint={provider?.hasSecret ? 'Leave it empty to keep the stored one' : 'Empty for a public client'}
          {...field('clientSecret')}
        />
        <TextField label="Scopes" required {...field('scopes')} />
        <TextField label="Groups claim" required {...field('groupsClaim')} />
        <TextField
          label="Name on the button"
          placeholder="single sign-on"
          maxLength={40}
          {...field('label')}
        />
        <NumberField label="Hours that a session lasts" min={1} max={720} {...field('sessionHours')} />
        <SelectField
          label="Offline access"
          hint="Lets Nocturne check every 15 minutes that a person still has an account"
          options={OFFLINE_ACCESS}
          {...field('offlineAccess')}
        />
        <NumberField
          label="Hours that tokens work without a confirmation"
          hint="A person is confirmed by each login, and by each check with the provider"
          min={1}
          max={720}
          {...field('confirmHours')}
        />
      </div>
      <MappingsField {...field('mappings')} />
    </FormDialog>
  );
}
