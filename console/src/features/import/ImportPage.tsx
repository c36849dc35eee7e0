import { type MouseEvent, type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api, pathOf } from '../../api/http';
import { useCan } from '../../api/session';
import type { InputOf } from '../../api/types';
import { useCredentials } from '../../api/whole-lists';
import { ActionButton } from '../../components/ActionButton';
import { Form, useForm } from '../../components/Form';
import { CheckField, Field, SelectField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { toast } from '../../components/Toasts';
import { filled } from '../../lib/form-values';
import { counted } from '../../lib/format';
import { useParam } from '../../lib/url';
import { ImportPreview, type Report } from './ImportPreview';

type Format = NonNullable<InputOf<'import-nodes'>['format']> | '';

const FORMATS: { value: Format; label: string }[] = [
  { value: '', label: 'Recognise it' },
  { value: 'csv', label: 'CSV' },
  { value: 'ansible-ini', label: 'Ansible, INI' },
  { value: 'ansible-yaml', label: 'Ansible, YAML or JSON' },
  { value: 'ssh-config', label: 'OpenSSH config' },
];

const ENCODINGS = [
  { value: 'utf-8', label: 'UTF-8' },
  { value: 'utf-16', label: 'UTF-16' },
  { value: 'windows-1252', label: 'Windows-1252' },
];

interface Upload {
  bytes: ArrayBuffer;
  encoding: string;
  options: { format: Format; credential: string; parent: string; move: boolean };
}

async function send({ bytes, encoding, options }: Upload, dryRun: boolean): Promise<Report> {
  const headers = { 'Content-Type': `text/plain; charset=${encoding}` };
  const response = await api.request(pathOf('import-nodes', { ...filled(options), dryRun }), {
    method: 'POST',
    headers,
    body: bytes,
  });
  return response.json();
}

function ImportButton({ upload, report }: { upload: Upload; report: Report }): ReactNode {
  const navigate = useNavigate();
  const run = async (): Promise<void> => {
    const { created, updated } = await send(upload, false);
    toast(`Added ${counted(created, 'node')} and updated ${updated}`);
    const { parent } = upload.options;
    await navigate(parent ? `/objects/${parent}/contents` : '/objects');
  };
  const changes = report.created + report.updated;
  return (
    changes > 0 && (
      <ActionButton variant="primary" action={run}>
        Import {counted(changes, 'node')}
      </ActionButton>
    )
  );
}

export default function ImportPage(): ReactNode {
  const can = useCan();
  const [parent, setParent] = useParam('parent');
  const [file, setFile] = useState<File>();
  const { field, values } = useForm({ format: '' as Format, encoding: 'utf-8', credential: '', move: true });
  const [preview, setPreview] = useState<{ upload: Upload; report: Report; file: File; choices: string }>();
  const credentials = (useCredentials().data ?? []).map(({ name }) => ({ value: name, label: name }));
  const choices = JSON.stringify([values, parent]);

  // Choosing the same file again, after correcting it, would otherwise not count as a change.
  const forgetFile = ({ currentTarget }: MouseEvent<HTMLInputElement>): void => {
    currentTarget.value = '';
    setFile(undefined);
  };

  async function showPreview(): Promise<void> {
    setPreview(undefined);
    if (!file) return;
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Error('The file has changed since it was chosen. Choose it again.');
    });
    const { encoding, ...options } = values;
    const upload = { bytes, encoding, options: { ...options, parent } };
    setPreview({ upload, report: await send(upload, true), file, choices });
  }

  // The import must match the preview, so changing any choice clears the preview.
  const current = preview?.file === file && preview?.choices === choices ? preview : undefined;
  return (
    <Page
      title="Import nodes"
      parent={{ to: '/objects', label: 'Objects' }}
      summary="Nodes are matched by name. A file is imported whole or not at all, and no node is deleted."
    >
      <Card>
        <Form submit="Preview" onSubmit={showPreview}>
          <Field
            label="File"
            name="file"
            hint="A CSV file with headings such as Name and Address, an Ansible inventory or an OpenSSH config."
          >
            {(control) => (
              <input
                {...control}
                className="file-field"
                type="file"
                onClick={forgetFile}
                required
                onChange={({ target }) => setFile(target.files?.[0])}
              />
            )}
          </Field>
          <ObjectField
            label="Container to import into (optional)"
            only="container"
            value={Number(parent) || null}
            onChange={(id) => setParent(String(id ?? ''))}
          />
          <div className="columns">
            <SelectField label="Format" options={FORMATS} {...field('format')} />
            <SelectField label="Encoding" options={ENCODINGS} {...field('encoding')} />
            {can('administer') && (
              <SelectField
                label="Credential"
                hint="For nodes without a login in the file"
                options={[{ value: '', label: 'None' }, ...credentials]}
                {...field('credential')}
              />
            )}
          </div>
          <CheckField
            label="Move existing nodes to their sites"
            hint="A node takes on the rights, credential and change policy of its new container. The preview shows each move."
            {...field('move')}
          />
        </Form>
      </Card>
      {current && <ImportPreview report={current.report} action={<ImportButton {...current} />} />}
    </Page>
  );
}
