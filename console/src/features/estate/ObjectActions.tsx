import { FolderInput, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../../api/http';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog } from '../../components/Form';
import { TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { counted } from '../../lib/format';
import { AddDialog, EditDialog } from './ObjectDialog';
import type { TabProps } from './object-tab';
import { type ObjectClass, type ObjectDetails, ROOT_ID } from './objects';

const CHILD_CLASSES: Record<ObjectClass, ObjectClass[]> = {
  container: ['container', 'node'],
  node: ['interface'],
  interface: [],
};

export function AddButtons({ parent }: { parent: ObjectDetails }): ReactNode {
  return CHILD_CLASSES[parent.class].map((child) => (
    <DialogButton
      key={child}
      icon={Plus}
      variant={child === 'node' ? 'primary' : undefined}
      dialog={(close) => <AddDialog parent={parent} objectClass={child} onClose={close} />}
    >
      Add {child}
    </DialogButton>
  ));
}

function MoveDialog({ object, onClose }: TabProps & { onClose(): void }): ReactNode {
  const [parentId, setParentId] = useState<number | null>(null);
  const move = async (): Promise<void> => {
    if (!parentId) throw new Error('Choose where to move it');
    await api.call('update-object', { object: object.id, parentId });
  };
  return (
    <FormDialog title={`Move ${object.name}`} submit="Move" onSubmit={move} onClose={onClose}>
      <p className="muted">It takes on the rights, credential and change policy of its new container.</p>
      <ObjectField
        label="Into"
        only={object.class === 'interface' ? 'node' : 'container'}
        value={parentId}
        onChange={setParentId}
      />
    </FormDialog>
  );
}

function DeleteBranchDialog({
  object,
  remove,
  onClose,
}: TabProps & { remove(): Promise<void>; onClose(): void }): ReactNode {
  const [name, setName] = useState('');
  const submit = async (): Promise<void> => {
    if (name.trim() !== object.name) throw new Error(`name: type "${object.name}" to go ahead`);
    await remove();
  };
  return (
    <FormDialog
      title={`Delete ${object.name}?`}
      submit="Delete it all"
      danger
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        It holds {counted(object.nodesBelow, 'node')} and {counted(object.containersBelow, 'container')} in
        all. They are deleted too, with their logins, metrics and backups. Their alarms, events and incidents
        are kept. This cannot be undone.
      </p>
      <TextField
        label="Type its name to confirm"
        name="name"
        autoComplete="off"
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}

function DeleteButton({ object }: TabProps): ReactNode {
  const navigate = useNavigate();
  const recursive = object.class === 'container' && object.childCount > 0;
  const remove = async (): Promise<void> => {
    await api.call('delete-object', { object: object.id, recursive });
    await navigate(object.parentId ? `/objects/${object.parentId}` : '/objects', { replace: true });
  };
  const look = { variant: 'danger', icon: Trash2, children: 'Delete' } as const;
  if (recursive)
    return (
      <DialogButton
        {...look}
        dialog={(close) => <DeleteBranchDialog object={object} remove={remove} onClose={close} />}
      />
    );
  const text =
    'Its record is deleted, and its alarms, events and incidents are kept. Nothing is sent to any device.';
  return (
    <ActionButton
      {...look}
      action={remove}
      confirm={{ title: `Delete ${object.name}?`, text, verb: 'Delete' }}
    />
  );
}

export function ObjectActions({ object }: TabProps): ReactNode {
  const { modify } = object.rights;
  return (
    <>
      <AskAbout subject={{ type: 'object', id: object.id, label: object.name }} />
      {modify && (
        <DialogButton icon={Pencil} dialog={(close) => <EditDialog object={object} onClose={close} />}>
          Edit
        </DialogButton>
      )}
      {modify && object.id !== ROOT_ID && (
        <>
          <DialogButton icon={FolderInput} dialog={(close) => <MoveDialog object={object} onClose={close} />}>
            Move
          </DialogButton>
          <DeleteButton object={object} />
        </>
      )}
    </>
  );
}
