import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { EditConflict } from '../../components/EditConflict';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, TextField } from '../../components/fields';
import type { Document } from './parts';

export function DocumentDialog({ document, onClose }: { document?: Document; onClose(): void }): ReactNode {
  const navigate = useNavigate();
  // Keep the version that the edit began from. The page behind the dialog updates when somebody else saves.
  const [version, setVersion] = useState(document?.version);
  const { values, field } = useForm({
    title: document?.title ?? '',
    text: document?.text ?? '',
    shared: document?.shared ?? false,
  });
  const save = async (): Promise<void> => {
    const { id } = document
      ? await api.call('edit-document', { ...values, version, id: document.id })
      : await api.call('create-document', values);
    await navigate(`/documents/${id}`);
  };
  return (
    <FormDialog
      title={document ? 'Edit the document' : 'New document'}
      submit="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Title" required maxLength={255} {...field('title')} />
      <TextField
        label="Text"
        hint="Secrets are replaced as it is saved."
        required
        rows={18}
        {...field('text')}
      />
      <CheckField
        label="Share with everybody"
        hint="Otherwise a reader needs rights to the nodes that it names. If a run wrote it, they also need rights to all that the run could see."
        {...field('shared')}
      />
      {document && document.version !== version && (
        <EditConflict theirs={`/documents/${document.id}`} onKeepMine={() => setVersion(document.version)} />
      )}
    </FormDialog>
  );
}
