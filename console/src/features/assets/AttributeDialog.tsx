import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { LinesField } from '../../components/compound-fields';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, SelectField, TextField } from '../../components/fields';
import type { Attribute } from './assets';

const TYPES = [
  'string',
  'integer',
  'number',
  'boolean',
  'enum',
  { value: 'mac', label: 'MAC address' },
  { value: 'ip', label: 'IP address' },
  'date',
] as const;
const SOURCES = [
  { value: '', label: 'Nothing' },
  'address',
  'vendor',
  'model',
  'serial',
  { value: 'mac', label: 'MAC address' },
] as const;

const BLANK = {
  name: '',
  label: '',
  type: 'string' as Attribute['type'],
  mandatory: false,
  unique: false,
  choices: [] as string[],
};

export function AttributeDialog({
  attribute,
  onClose,
}: {
  attribute?: Attribute;
  onClose(): void;
}): ReactNode {
  const { values, field } = useForm({
    ...BLANK,
    ...attribute,
    min: String(attribute?.min ?? ''),
    max: String(attribute?.max ?? ''),
    autofill: attribute?.autofill ?? ('' as const),
  });
  const hasRange = ['string', 'integer', 'number'].includes(values.type);
  const bound = (text: string): number | null => (hasRange && text !== '' ? Number(text) : null);
  const save = (): Promise<unknown> => {
    const body = {
      ...values,
      min: bound(values.min),
      max: bound(values.max),
      choices: values.type === 'enum' ? values.choices : [],
      autofill: values.autofill || null,
    };
    return attribute
      ? api.call('edit-asset-attribute', { ...body, name: attribute.name })
      : api.call('add-asset-attribute', body);
  };
  const range = { type: 'number', step: 'any', hint: values.type === 'string' && 'In characters' };
  return (
    <FormDialog
      title={attribute ? `Edit ${attribute.label}` : 'New attribute'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!attribute && (
        <TextField
          label="Name"
          hint="For the API and the assistant, such as rack-unit"
          required
          {...field('name')}
        />
      )}
      <TextField label="Label" required {...field('label')} />
      <SelectField label="Type" options={TYPES} {...field('type')} />
      {hasRange && (
        <div className="columns">
          <TextField label="At least" {...range} {...field('min')} />
          <TextField label="At most" {...range} {...field('max')} />
        </div>
      )}
      {values.type === 'enum' && <LinesField label="Choices" {...field('choices')} />}
      <SelectField label="Filled from the node's" options={SOURCES} {...field('autofill')} />
      <CheckField label="Mandatory" {...field('mandatory')} />
      <CheckField label="Unique" {...field('unique')} />
    </FormDialog>
  );
}
