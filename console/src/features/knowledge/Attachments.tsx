import { Paperclip, Plus, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { Holder } from '../../../../engine/knowledge/attachments';
import { api } from '../../api/http';
import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { Dialog } from '../../components/Dialog';
import { DialogButton } from '../../components/DialogButton';
import { Card } from '../../components/Page';
import { SearchFilter } from '../../components/SearchFilter';
import { Paged } from '../../components/states';
import { type DocumentRow, DocumentRows, useDocuments } from './parts';
import { Upload } from './Upload';

interface Choice {
  chosen: DocumentRow[];
  add(document: DocumentRow): Promise<unknown>;
  remove(document: DocumentRow): Promise<unknown>;
}

function Chosen({ chosen, remove }: Choice): ReactNode {
  const button = (document: DocumentRow): ReactNode => (
    <ActionButton
      variant="quiet"
      icon={X}
      aria-label={`Detach ${document.title}`}
      action={() => remove(document)}
    />
  );
  return <DocumentRows items={chosen} action={button} />;
}

function Chooser({ onClose, ...choice }: Choice & { onClose(): void }): ReactNode {
  const [query, setQuery] = useState('');
  const documents = useDocuments(query);
  const isFree = ({ id }: DocumentRow): boolean => !choice.chosen.some((other) => other.id === id);
  const button = (document: DocumentRow): ReactNode => (
    <ActionButton icon={Plus} aria-label={`Attach ${document.title}`} action={() => choice.add(document)} />
  );
  return (
    <Dialog title="Attach documents" onClose={onClose}>
      {choice.chosen.length > 0 && (
        <Card title="Attached" flush>
          <Chosen {...choice} />
        </Card>
      )}
      <SearchFilter label="Search" value={query} onChange={setQuery} />
      <Paged list={documents} empty={<p className="muted">No documents.</p>}>
        {(items) => <DocumentRows items={items.filter(isFree)} action={button} />}
      </Paged>
      <Upload onUploaded={choice.add} />
      <div className="row">
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}

export function useAttachments({ kind, id }: Holder): Choice {
  const { data } = useApi(
    'list-attachments',
    { kind, id },
    { live: ['documents'], enabled: useCan()('use-assistant') },
  );
  return {
    chosen: data?.items ?? [],
    add: (document) => api.call('attach-document', { kind, id, documentId: document.id }),
    remove: (document) => api.call('detach-document', { kind, id, documentId: document.id }),
  };
}

function ChooseButton({ quiet, ...choice }: Choice & { quiet?: boolean }): ReactNode {
  const titles = choice.chosen.map(({ title }) => title).join(', ');
  const label = titles ? `Attach documents, ${choice.chosen.length} attached` : 'Attach documents';
  return (
    <DialogButton
      icon={Paperclip}
      variant={quiet ? 'quiet' : undefined}
      aria-label={quiet ? label : undefined}
      title={titles || 'Attach documents'}
      dialog={(close) => <Chooser {...choice} onClose={close} />}
    >
      {quiet ? choice.chosen.length || undefined : 'Attach documents'}
    </DialogButton>
  );
}

interface CardProps extends Holder {
  title?: string;
  readOnly?: boolean;
}

/** For the page of a task, an operator, an agent or an object. */
export function AttachmentsCard({
  title = 'Documents that its runs start with',
  readOnly,
  ...holder
}: CardProps): ReactNode {
  const choice = useAttachments(holder);
  if (!useCan()('use-assistant')) return null;
  const list = readOnly ? <DocumentRows items={choice.chosen} /> : <Chosen {...choice} />;
  return (
    <Card title={title} actions={!readOnly && <ChooseButton {...choice} />} flush>
      {choice.chosen.length > 0 ? (
        list
      ) : (
        <p className="padded muted">None. Runs can still search all documents.</p>
      )}
    </Card>
  );
}

export function AttachmentsButton(holder: Holder): ReactNode {
  return <ChooseButton quiet {...useAttachments(holder)} />;
}

interface UnsavedProps {
  value: DocumentRow[];
  onChange(value: DocumentRow[]): void;
}

function useUnsavedChoice({ value, onChange }: UnsavedProps): Choice {
  // An upload of several files adds each of them through the `add` that it began with.
  const latest = useRef(value);
  latest.current = value;
  function change({ id }: DocumentRow, ...added: DocumentRow[]): void {
    latest.current = [...latest.current.filter((other) => other.id !== id), ...added];
    onChange(latest.current);
  }
  return {
    chosen: value,
    add: async (document) => change(document, document),
    remove: async (document) => change(document),
  };
}

/** For the form of something that does not exist yet. */
export function AttachmentsField({ quiet, ...props }: UnsavedProps & { quiet?: boolean }): ReactNode {
  return (
    <div className="row">
      <ChooseButton quiet={quiet} {...useUnsavedChoice(props)} />
      <span className="muted">{props.value.map(({ title }) => title).join(', ')}</span>
    </div>
  );
}
