import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { ReplyOf } from '../../api/types';
import { FormDialog } from '../../components/Form';
import { SchemaField } from './SchemaField';
import { controlFor, type Schema } from './schema';

/** The API cannot type a setting's value and schema, because they differ from one setting to the next. */
export type Setting = ReplyOf<'get-setting'>;

export function SettingDialog({ setting, onClose }: { setting: Setting; onClose(): void }): ReactNode {
  const { name, description } = setting;
  const schema = setting.schema as Schema;
  const [value, setValue] = useState(setting.value);
  const control = controlFor(schema);
  const save = (): Promise<unknown> => api.call('change-setting', { name, value });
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
