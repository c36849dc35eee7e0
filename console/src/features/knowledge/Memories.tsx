import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { ActionButton } from '../../components/ActionButton';
import { Badge } from '../../components/Badge';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { EditButton, RemoveButton } from '../../components/row-actions';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { type Memory, Origin } from './parts';

const SHOWN_WHOLE = 500;
const SHOWN_FOLDED = 100;

function EditDialog({ memory, onClose }: { memory: Memory; onClose(): void }): ReactNode {
  const { values, field } = useForm({ value: memory.value });
  return (
    <FormDialog
      title={memory.key}
      submit="Save"
      onSubmit={() => api.call('edit-memory', { ...values, id: memory.id })}
      onClose={onClose}
    >
      <TextField
        label="What to remember"
        hint="No run can change it afterwards."
        required
        rows={5}
        {...field('value')}
      />
    </FormDialog>
  );
}

function Value({ text }: { text: string }): ReactNode {
  const whole = <p className="plain">{text}</p>;
  if (text.length <= SHOWN_WHOLE) return whole;
  return (
    <details>
      <summary>{text.slice(0, SHOWN_FOLDED)}…</summary>
      {whole}
    </details>
  );
}

function MemoryRow({ memory }: { memory: Memory }): ReactNode {
  const { id, key, value, objectId, object, user, editor, suspect } = memory;
  const detail = (
    <>
      {object ? (
        <>
          On <Link to={`/objects/${objectId}`}>{object}</Link>
        </>
      ) : (
        `For ${user}`
      )}{' '}
      · <Origin {...memory} />
      {editor && ` · checked by ${editor}`} · <Time at={memory.updatedAt} />
    </>
  );
  const actions = (
    <>
      {suspect && (
        <ActionButton icon={Check} action={() => api.call('edit-memory', { id })}>
          Confirm
        </ActionButton>
      )}
      <EditButton name={key} dialog={(close) => <EditDialog memory={memory} onClose={close} />} />
      <RemoveButton
        name={key}
        effect="Later runs will not know it."
        action={() => api.call('delete-memory', { id })}
      />
    </>
  );
  return (
    <Row detail={detail} end={actions}>
      <strong>{key}</strong>{' '}
      {suspect && (
        <Badge tone="warn">{memory.narrowedTo ? 'Not confirmed' : 'Its run read suspect text'}</Badge>
      )}
      <Value text={value} />
    </Row>
  );
}

export function MemoryRows({ items }: { items: Memory[] }): ReactNode {
  return (
    <ul className="rows">
      {items.map((memory) => (
        <MemoryRow key={memory.id} memory={memory} />
      ))}
    </ul>
  );
}
