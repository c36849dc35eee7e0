import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { Providers, ReplyOf } from '../../api/types';
import { ChoicesField } from '../../components/compound-fields';
import { FormDialog, type FormState, useForm } from '../../components/Form';
import { CheckField, SecretField, SelectField, TextField } from '../../components/fields';
import { edited } from '../../lib/form-values';
import { ABOUT_TESTS, useProviderTest } from './ProviderTest';
import {
  fieldsOf,
  SLOT_USES,
  type StoredProvider,
  TYPE_LABELS,
  type Values,
  valuesOf,
} from './provider-form';

interface Props {
  /** Left out for a new provider. */
  provider?: StoredProvider;
  inUse: Providers;
  types: ReplyOf<'list-stored-providers'>['types'];
  onClose(): void;
}

type FieldsProps = FormState<Values> & Omit<Props, 'onClose'>;

function ServerFields({ field, values, provider, types }: FieldsProps): ReactNode {
  const preset = types.find(({ name }) => name === values.type);
  const hasToken = provider?.secrets.includes('token');
  return (
    <>
      <div className="columns">
        <TextField
          label="URL"
          type="url"
          hint={provider?.secrets.includes('url') && 'Its query is stored encrypted, and is not shown.'}
          placeholder={preset?.url}
          required={!preset?.url}
          autoComplete="off"
          {...field('url')}
        />
        <TextField label="Model" placeholder={preset?.model} autoComplete="off" {...field('model')} />
      </div>
      {!values.removeToken && (
        <SecretField
          label="Token"
          hint={
            hasToken
              ? 'Leave it empty to keep the stored key. Enter it again if you change the URL or the proxy.'
              : 'The API key, if the server needs one. It is stored encrypted, and is never shown again.'
          }
          {...field('token')}
        />
      )}
      {hasToken && <CheckField label="Remove the stored key" {...field('removeToken')} />}
    </>
  );
}

/** A slot of a read-only provider cannot be taken, so it is not offered. */
function SlotsField({ field, provider, inUse }: FieldsProps): ReactNode {
  const options = inUse.slots.flatMap(({ name: slot }) => {
    const owner = inUse.items.find(({ name, slots }) => name !== provider?.name && slots.includes(slot));
    if (owner?.readOnly && !provider?.slots.includes(slot)) return [];
    return { value: slot, hint: owner ? `${SLOT_USES[slot]}. Now ${owner.name}` : SLOT_USES[slot] };
  });
  return <ChoicesField label="Slots" options={options} {...field('slots')} />;
}

function MoreFields({ field, provider, inUse }: FieldsProps): ReactNode {
  const others = inUse.items.filter(({ name }) => name !== provider?.name);
  const fallbacks = [
    { value: '', label: 'None' },
    ...others.map(({ name }) => ({ value: name, label: name })),
  ];
  return (
    <details>
      <summary>More settings</summary>
      <div className="stack">
        <div className="columns">
          <SelectField
            label="Fallback"
            hint="Answers when this one fails."
            options={fallbacks}
            {...field('fallback')}
          />
          <TextField label="Timeout in seconds" type="number" placeholder="180" {...field('timeout')} />
          <TextField
            label="Requests at once"
            type="number"
            placeholder="No limit"
            {...field('maxConcurrency')}
          />
        </div>
        <div className="columns">
          <TextField
            label="Context window"
            hint="Used if the server reports none."
            type="number"
            {...field('contextWindow')}
          />
          <TextField
            label="Context size"
            hint="For Anthropic, the longest reply."
            type="number"
            {...field('contextSize')}
          />
        </div>
        <div className="columns">
          <TextField label="Temperature" type="number" step="any" {...field('temperature')} />
          <TextField label="Top P" type="number" step="any" {...field('topP')} />
        </div>
        <TextField
          label="Proxy"
          hint="An address, or none. If it is empty, HTTPS_PROXY applies. A login in it is stored encrypted."
          autoComplete="off"
          {...field('proxy')}
        />
        <CheckField label="Check the server's certificate" {...field('verifySsl')} />
      </div>
    </details>
  );
}

export function ProviderDialog({ onClose, ...props }: Props): ReactNode {
  const { provider, inUse, types } = props;
  const hasDefault = inUse.items.some(({ slots }) => slots.includes('default'));
  const [initial] = useState(valuesOf(provider ?? { slots: hasDefault ? [] : ['default'] }));
  const form = useForm(initial);
  const fields = fieldsOf(form.values);
  const name = form.values.name || form.values.type;
  const input = provider
    ? { ...edited(fieldsOf(initial), fields), name }
    : { ...fields, token: fields.token ?? null, name };
  const test = useProviderTest(input);
  const save = (): Promise<unknown> => api.call(provider ? 'update-provider' : 'create-provider', input);
  return (
    <FormDialog
      title={provider ? `Edit ${name}` : 'New provider'}
      wide
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="columns">
        <SelectField
          label="Type"
          options={types.map(({ name }) => ({ value: name, label: TYPE_LABELS[name] }))}
          {...form.field('type')}
        />
        {!provider && (
          <TextField label="Name" placeholder={name} autoComplete="off" {...form.field('name')} />
        )}
      </div>
      <ServerFields {...form} {...props} />
      <SlotsField {...form} {...props} />
      <MoreFields {...form} {...props} />
      <div className="row">
        {test.button}
        <span className="fill muted small">{ABOUT_TESTS} It saves nothing.</span>
      </div>
      {test.result}
    </FormDialog>
  );
}
