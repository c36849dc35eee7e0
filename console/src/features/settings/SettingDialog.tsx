import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { FormDialog } from '../../components/Form';
import { rethrowInWords } from '../../lib/refusals';
import { ENTRY, SchemaField } from './SchemaField';
import { controlFor, type Schema } from './schema';

export interface Setting<Value = unknown> {
  name: string;
  description: string;
  value: Value;
  default: Value;
  schema: Schema;
}

export function SettingDialog({ setting, onClose }: { setting: Setting; onClose(): void }): ReactNode {
  const { name, description, schema } = setting;
  const [value, setValue] = useState(setting.value);
  const control = controlFor(schema);
  const save = (): Promise<void> => api.put(`/v1/settings/${name}`, { value }).catch(rethrowInWords(ENTRY));
  return (
    <FormDialog
      title={name}
      wide={['text', 'entries', 'fields'].includes(control)}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <p className="muted">{description}</p>
      <SchemaField
        schema={schema}
        path="value"
        label={control === 'switch' ? 'On' : 'Value'}
        value={value}
        onChange={setValue}
      />
    </FormDialog>
  );
}
