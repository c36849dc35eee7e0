import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { InputOf, ItemOf } from '../../api/types';
import { ChoicesField, LinesField } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, SecretField, SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { edited, filled } from '../../lib/form-values';

export type Channel = ItemOf<'list-channels'>;

const KINDS: Channel['kind'][] = ['slack', 'mattermost', 'teams', 'pagerduty', 'webhook', 'email'];

const TYPES: { value: Channel['types'][number]; label: string }[] = [
  { value: 'alert', label: 'Alerts' },
  { value: 'approval-request', label: 'Approval requests' },
  { value: 'informational', label: 'Informational messages' },
];

const SECURITY = [
  { value: 'starttls', label: 'STARTTLS' },
  { value: 'tls', label: 'TLS' },
  { value: 'none', label: 'None' },
] as const;

const EMPTY_DESTINATION = {
  kind: 'slack' as Channel['kind'],
  url: '',
  secret: '',
  routingKey: '',
  host: '',
  port: '',
  security: 'starttls' as (typeof SECURITY)[number]['value'],
  ca: '',
  username: '',
  password: '',
  from: '',
  to: [] as string[],
};
type Destination = typeof EMPTY_DESTINATION;

function destinationFrom({
  kind,
  url,
  secret,
  routingKey,
  port,
  ...mail
}: Destination): InputOf<'create-channel'>['destination'] {
  if (kind === 'email') return { kind, ...filled(mail), port: Number(port) || undefined };
  if (kind === 'pagerduty') return { kind, routingKey, ...filled({ url }) };
  return kind === 'webhook' ? { kind, url, ...filled({ secret }) } : { kind, url };
}

function MailFields({ field }: FormState<Destination>): ReactNode {
  return (
    <>
      <div className="columns">
        <TextField label="Mail server" required {...field('host')} />
        <SelectField label="Security" options={SECURITY} {...field('security')} />
        <TextField
          label="Port"
          type="number"
          min={1}
          max={65_535}
          placeholder="The usual one"
          {...field('port')}
        />
        <TextField label="From" type="email" required {...field('from')} />
        <TextField label="User name" autoComplete="off" {...field('username')} />
        <SecretField label="Password" {...field('password')} />
      </div>
      <LinesField label="To" {...field('to')} />
      <TextField
        label="Certificate authority"
        hint="In PEM form, if the system does not trust the server's"
        rows={2}
        {...field('ca')}
      />
    </>
  );
}

function PagerDutyFields({ field }: FormState<Destination>): ReactNode {
  return (
    <>
      <SecretField
        label="Integration key"
        hint="Of an Events API v2 integration"
        required
        {...field('routingKey')}
      />
      <TextField
        label="Events URL"
        hint="Leave it empty, unless the account is in the EU: https://events.eu.pagerduty.com/v2/enqueue"
        type="url"
        {...field('url')}
      />
    </>
  );
}

function DestinationFields(form: FormState<Destination>): ReactNode {
  const { field, values } = form;
  return (
    <>
      <SelectField label="Kind" options={KINDS} {...field('kind')} />
      {values.kind === 'email' && <MailFields {...form} />}
      {values.kind === 'pagerduty' && <PagerDutyFields {...form} />}
      {values.kind !== 'email' && values.kind !== 'pagerduty' && (
        <TextField
          label="Webhook URL"
          hint={
            values.kind === 'teams' ? 'From the Workflows app: "Send webhook alerts to a channel"' : undefined
          }
          type="url"
          required
          autoComplete="off"
          {...field('url')}
        />
      )}
      {values.kind === 'webhook' && (
        <SecretField label="Signing secret" hint="Optional" {...field('secret')} />
      )}
    </>
  );
}

export function ChannelDialog({ channel, onClose }: { channel?: Channel; onClose(): void }): ReactNode {
  const {
    name = '',
    types = ['alert', 'approval-request'],
    scopeId = null,
    audience = [],
    enabled = true,
    kind = 'slack',
    recipients = [],
  } = channel ?? {};
  const [initial] = useState({ name, types, scope: scopeId, audience, enabled });
  const { field, values } = useForm(initial);
  const [replacing, setReplacing] = useState(!channel);
  const destination = useForm({ ...EMPTY_DESTINATION, kind, to: recipients });
  // Until someone chooses, a new channel shows the types that the server gives its kind.
  const [typesChosen, setTypesChosen] = useState(Boolean(channel));
  const shownTypes =
    typesChosen || destination.values.kind !== 'pagerduty' ? values.types : ['alert' as const];
  const chooseTypes = (chosen: Channel['types']): void => {
    setTypesChosen(true);
    field('types').onChange(chosen);
  };
  const save = (): Promise<unknown> => {
    const changes = edited(initial, values);
    const given = destinationFrom(destination.values);
    return channel
      ? api.call('update-channel', {
          ...changes,
          channel: channel.id,
          destination: replacing ? given : undefined,
        })
      : api.call('create-channel', { ...changes, name: values.name, types: shownTypes, destination: given });
  };
  return (
    <FormDialog
      title={channel ? `Edit ${channel.name}` : 'New channel'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required autoComplete="off" {...field('name')} />
      {channel && (
        <CheckField
          label="Replace its destination"
          hint="The stored one is secret, so it is not shown"
          name="replacing"
          value={replacing}
          onChange={setReplacing}
        />
      )}
      {replacing && <DestinationFields {...destination} />}
      <ChoicesField
        label="It is sent"
        options={TYPES}
        {...field('types')}
        value={shownTypes}
        onChange={chooseTypes}
      />
      <ObjectField label="Only about" {...field('scope')} />
      <LinesField
        label="Personal messages of"
        hint="One user or group on each line. For other recipients, the channel only says that a message is waiting."
        {...field('audience')}
      />
      <CheckField label="Enabled" hint="Turning it off drops what is queued" {...field('enabled')} />
    </FormDialog>
  );
}
