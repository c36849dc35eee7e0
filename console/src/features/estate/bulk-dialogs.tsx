import { type ReactNode, useState } from 'react';
import { api } from '../../api/http';
import type { InputOf } from '../../api/types';
import { LinesField } from '../../components/compound-fields';
import { FormDialog, useForm } from '../../components/Form';
import { SelectField, TextField } from '../../components/fields';
import { ObjectField } from '../../components/ObjectPicker';
import { filled } from '../../lib/form-values';
import { counted } from '../../lib/format';
import { MaintenanceDialog } from '../maintenance/MaintenanceDialog';
import { EMPTY_LOGIN, LoginFields } from './LoginFields';
import { useLoginOptions } from './ObjectDialog';
import type { ObjectRow } from './objects';

const NAMES_SHOWN = 12;

export interface BulkProps {
  objects: ObjectRow[];
  /** Called with what was done, once the server has done it to every object. */
  onDone(message: string): void;
  onClose(): void;
}

/** "3 nodes and 1 container". */
export function countOf(objects: ObjectRow[]): string {
  return ['node', 'container']
    .flatMap((kind) => {
      const { length } = objects.filter((object) => object.class === kind);
      return length > 0 ? counted(length, kind) : [];
    })
    .join(' and ');
}

/** Some of the objects may be out of sight, in a closed branch or behind a filter. */
function Names({ objects }: { objects: ObjectRow[] }): ReactNode {
  const names = objects.slice(0, NAMES_SHOWN).map(({ name }) => name);
  const more = objects.length - names.length;
  return (
    <p>
      {names.join(', ')}
      {more > 0 && ` and ${more} more`}
    </p>
  );
}

const idsOf = (objects: ObjectRow[]): number[] => objects.map(({ id }) => id);

type Changes = Omit<InputOf<'update-objects'>, 'objects'>;

function UpdateDialog(
  props: BulkProps & { verb: string; submit?: string; done: string; changes(): Changes; children: ReactNode },
): ReactNode {
  const { objects, verb, submit = verb, done, changes, onDone, onClose, children } = props;
  const update = async (): Promise<void> => {
    await api.call('update-objects', { ...changes(), objects: idsOf(objects) });
    onDone(`${done} ${countOf(objects)}`);
  };
  return (
    <FormDialog title={`${verb} ${countOf(objects)}`} submit={submit} onSubmit={update} onClose={onClose}>
      <Names objects={objects} />
      {children}
    </FormDialog>
  );
}

export function MoveMany(props: BulkProps): ReactNode {
  const [parentId, setParentId] = useState<number | null>(null);
  const changes = (): Changes => {
    if (!parentId) throw new Error('Choose where to move them.');
    return { parentId };
  };
  return (
    <UpdateDialog {...props} verb="Move" done="Moved" changes={changes}>
      <p className="muted">They take on the rights, credential and change policy of their new container.</p>
      <ObjectField label="Into" only="container" value={parentId} onChange={setParentId} />
    </UpdateDialog>
  );
}

export function TagMany(props: BulkProps): ReactNode {
  const { field, values } = useForm({ addTags: [] as string[], removeTags: [] as string[] });
  const changes = (): Changes => {
    if (values.addTags.length + values.removeTags.length === 0)
      throw new Error('Give a tag to add or remove.');
    return values;
  };
  return (
    <UpdateDialog {...props} verb="Tag" submit="Save" done="Changed the tags of" changes={changes}>
      <div className="columns">
        <LinesField label="Tags to add" {...field('addTags')} />
        <LinesField label="Tags to remove" {...field('removeTags')} />
      </div>
    </UpdateDialog>
  );
}

export function SetLoginOfMany(props: BulkProps): ReactNode {
  const [choice, setChoice] = useState('own');
  const ownLogin = useForm(EMPTY_LOGIN);
  const options = useLoginOptions(false).filter(({ value }) => value !== 'keep');
  const changes = (): Changes =>
    choice === 'own'
      ? { login: filled(ownLogin.values) }
      : { credentialId: choice === 'inherit' ? null : Number(choice) };
  return (
    <UpdateDialog {...props} verb="Set the login of" submit="Save" done="Set the login of" changes={changes}>
      <SelectField
        label="Login"
        name="credentialId"
        hint="It replaces the login that each of them has now."
        options={options}
        value={choice}
        onChange={setChoice}
      />
      {choice === 'own' && <LoginFields form={ownLogin} />}
    </UpdateDialog>
  );
}

export function ManageMany(props: BulkProps): ReactNode {
  const [state, setState] = useState(props.objects[0]?.status === 'unmanaged' ? 'managed' : 'unmanaged');
  const managed = state === 'managed';
  return (
    <UpdateDialog
      {...props}
      verb={managed ? 'Manage' : 'Stop managing'}
      done={managed ? 'Now managing' : 'No longer managing'}
      changes={() => ({ managed })}
    >
      <SelectField
        label="Make them"
        name="managed"
        hint="An unmanaged object is not polled, and its alarms affect no status. This also applies to all below it."
        options={['managed', 'unmanaged']}
        value={state}
        onChange={setState}
      />
    </UpdateDialog>
  );
}

export function MaintainMany({ objects, onDone, onClose }: BulkProps): ReactNode {
  return (
    <MaintenanceDialog
      subject={countOf(objects)}
      onClose={onClose}
      onStart={async (window) => {
        await api.call('start-bulk-maintenance', { ...window, objects: idsOf(objects) });
        onDone(`${window.startAt ? 'Scheduled' : 'Started'} maintenance of ${countOf(objects)}`);
      }}
    >
      <Names objects={objects} />
    </MaintenanceDialog>
  );
}

export function DeleteMany({ objects, onDone, onClose }: BulkProps): ReactNode {
  const [typed, setTyped] = useState('');
  const remove = async (): Promise<void> => {
    if (typed.trim() !== String(objects.length)) throw new Error(`Type ${objects.length} to go ahead.`);
    await api.call('delete-objects', { objects: idsOf(objects) });
    onDone(`Deleted ${countOf(objects)}`);
  };
  return (
    <FormDialog
      title={`Delete ${countOf(objects)}?`}
      submit="Delete"
      danger
      onSubmit={remove}
      onClose={onClose}
    >
      <Names objects={objects} />
      <p>
        Their logins, metrics and backups are deleted too. Their alarms, events and incidents are kept.
        Nothing is sent to any device. This cannot be undone.
      </p>
      <TextField
        label={`Type ${objects.length} to confirm`}
        name="count"
        autoComplete="off"
        value={typed}
        onChange={setTyped}
      />
    </FormDialog>
  );
}
