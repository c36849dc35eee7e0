import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { State } from '../../components/Badge';
import { FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { SEVERITIES } from '../estate/objects';
import { EditAndDelete, PolicyPage, type Template, useTemplates } from './parts';

function TemplateDialog({ template, onClose }: { template?: Template; onClose(): void }): ReactNode {
  const { values, field } = useForm({
    name: template?.name ?? '',
    severity: template?.severity ?? 'warning',
    message: template?.message ?? '',
    description: template?.description ?? '',
  });
  const save = (): Promise<unknown> =>
    template
      ? api.call('modify-event-template', { ...values, name: template.name })
      : api.call('create-event-template', values);
  return (
    <FormDialog
      title={template ? `Edit ${template.name}` : 'New template'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!template && (
        <TextField label="Name" placeholder="BACKUP_FAILED" required maxLength={64} {...field('name')} />
      )}
      <SelectField label="Severity" options={SEVERITIES} {...field('severity')} />
      <TextField
        label="Message"
        hint="May hold {{object}} and {{details.NAME}}."
        required
        {...field('message')}
      />
      <TextField label="Description" hint="Optional." maxLength={500} {...field('description')} />
    </FormDialog>
  );
}

const COLUMNS: Column<Template>[] = [
  { title: 'Name', cell: ({ name }) => <code>{name}</code> },
  { title: 'Description', kind: 'main', cell: ({ description, message }) => description || message },
  { title: 'Severity', cell: ({ severity }) => severity && <State state={severity} /> },
  {
    title: 'Actions',
    cell: (template) =>
      template.message !== null && (
        <EditAndDelete
          name={template.name}
          remove={() => api.call('delete-event-template', { name: template.name })}
          dialog={(close) => <TemplateDialog template={template} onClose={close} />}
        />
      ),
  },
];

export default function TemplatesPage(): ReactNode {
  return (
    <PolicyPage add={{ label: 'New template', dialog: (close) => <TemplateDialog onClose={close} /> }}>
      <Card flush>
        <Loaded query={useTemplates()}>{(items) => <Table items={items} columns={COLUMNS} />}</Loaded>
      </Card>
    </PolicyPage>
  );
}
