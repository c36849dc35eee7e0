import { MessagesSquare, Pencil, Plus, Trash2, Zap } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { ActionButton } from '../../components/ActionButton';
import { Button } from '../../components/Button';
import { Dialog } from '../../components/Dialog';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Empty, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { useAssistant } from './state';

type SavedPrompt = ItemOf<'list-saved-prompts'>;

const OFFERED = 8;

type Edited = Omit<SavedPrompt, 'id'> & { id?: number };

function PromptForm({ prompt: { id, ...initial }, onClose }: { prompt: Edited; onClose(): void }): ReactNode {
  const { values, field } = useForm(initial);
  return (
    <FormDialog
      title={id ? 'Edit the quick prompt' : 'New quick prompt'}
      submit="Save"
      onSubmit={() =>
        id ? api.call('edit-saved-prompt', { ...values, id }) : api.call('create-saved-prompt', values)
      }
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={255} {...field('name')} />
      <TextField label="Description" hint="Optional." {...field('description')} />
      <TextField label="Prompt" required rows={5} {...field('promptText')} />
    </FormDialog>
  );
}

function Library({ onClose }: { onClose(): void }): ReactNode {
  const { compose, unsent } = useAssistant();
  const prompts = useList('list-saved-prompts');
  const [edited, setEdited] = useState<Edited>();

  function entry(prompt: SavedPrompt): ReactNode {
    const { id, name, description, promptText } = prompt;
    const pick = (): void => {
      onClose();
      compose(promptText);
    };
    const actions = (
      <>
        <Button variant="quiet" icon={Pencil} aria-label={`Edit ${name}`} onClick={() => setEdited(prompt)} />
        <ActionButton
          variant="quiet"
          icon={Trash2}
          aria-label={`Delete ${name}`}
          confirm={{ title: 'Delete this quick prompt?', text: name, verb: 'Delete' }}
          action={() => api.call('delete-saved-prompt', { id })}
        />
      </>
    );
    return (
      <Row key={id} detail={<span className="clamp">{description || promptText}</span>} end={actions}>
        <button type="button" className="as-link" onClick={pick}>
          {name}
        </button>
      </Row>
    );
  }
  return (
    <Dialog title="Quick prompts" onClose={onClose}>
      <div className="card chat-list">
        <Paged list={prompts} empty={<Empty icon={Zap} title="Save what you often ask" />}>
          {(items) => <ul className="rows">{items.map(entry)}</ul>}
        </Paged>
      </div>
      <Button icon={Plus} onClick={() => setEdited({ name: '', description: '', promptText: unsent.text })}>
        New quick prompt
      </Button>
      {edited && <PromptForm prompt={edited} onClose={() => setEdited(undefined)} />}
    </Dialog>
  );
}

export function QuickPrompts(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant="quiet" icon={Zap} aria-label="Quick prompts" onClick={() => setOpen(true)} />
      {open && <Library onClose={() => setOpen(false)} />}
    </>
  );
}

/** Shown in a new chat, which has no messages yet. */
export function Welcome(): ReactNode {
  const { compose } = useAssistant();
  const { data: prompts = [] } = useList('list-saved-prompts');
  return (
    <div className="chat-welcome">
      <Empty icon={MessagesSquare} title="What needs attention?">
        The assistant reads alarms, logs and devices with your rights. Enter sends, and Shift Enter starts a
        new line.
      </Empty>
      <div className="row">
        {prompts.slice(0, OFFERED).map(({ id, name, description, promptText }) => (
          <Button key={id} icon={Zap} title={description} onClick={() => compose(promptText)}>
            <span className="clip">{name}</span>
          </Button>
        ))}
      </div>
    </div>
  );
}
