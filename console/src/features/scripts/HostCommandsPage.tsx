import { Plus, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { Command } from '../../components/Code';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { ObjectPicker } from '../../components/ObjectPicker';
import { Card, Page } from '../../components/Page';
import { EditButton, RemoveButton } from '../../components/row-actions';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { parseField, ScriptTabs, SourceField } from './parts';

type HostCommand = ItemOf<'list-host-commands'>;

function CommandDialog({ command, onClose }: { command?: HostCommand; onClose(): void }): ReactNode {
  const { values, field } = useForm({
    name: command?.name ?? '',
    description: command?.description ?? '',
    template: command?.template ?? '',
    parameters: command ? JSON.stringify(command.parameters, null, 2) : '',
    platforms: command?.platforms.join(', ') ?? '',
    under: command?.under ?? undefined,
  });
  const save = (): Promise<unknown> =>
    api.call('save-host-command', {
      ...values,
      parameters: parseField<HostCommand['parameters']>('parameters', values.parameters),
      // The API refuses a platform that it does not know.
      platforms: (values.platforms.toLowerCase().match(/[^\s,]+/g) ?? []) as HostCommand['platforms'],
      replace: command !== undefined,
    });
  return (
    <FormDialog
      title={command ? `Edit ${command.name}` : 'New host command'}
      submit="Save"
      wide
      onSubmit={save}
      onClose={onClose}
    >
      {!command && <TextField label="Name" required maxLength={64} {...field('name')} />}
      <TextField
        label="Description"
        hint="Tells a model when to use it."
        required
        {...field('description')}
      />
      <SourceField
        label="Command"
        hint="Write {{name}} for a parameter, with no quotes around it."
        placeholder="journalctl -u {{unit}} -n 50"
        rows={2}
        required
        {...field('template')}
      />
      <SourceField
        label="Parameters"
        hint="JSON. Types: word, text, address, integer (min, max) and choice (choices). Each may have a description and a default."
        placeholder='[{ "name": "unit", "type": "word" }]'
        rows={5}
        {...field('parameters')}
      />
      <TextField
        label="Platforms"
        hint="Such as linux, or ios, nxos. Empty for all."
        {...field('platforms')}
      />
      <ObjectPicker
        label="Only under"
        value={values.under}
        onChange={(object) => field('under').onChange(object?.id)}
      />
    </FormDialog>
  );
}

function Actions({ command }: { command: HostCommand }): ReactNode {
  const { name } = command;
  return (
    <>
      <EditButton name={name} dialog={(close) => <CommandDialog command={command} onClose={close} />} />
      <RemoveButton
        name={name}
        effect="No node will offer it any more."
        action={() => api.call('delete-host-command', { name })}
      />
    </>
  );
}

const COLUMNS: Column<HostCommand>[] = [
  {
    title: 'Command',
    kind: 'main',
    cell: ({ name, description, template }) => (
      <>
        <strong>{name}</strong>
        <small className="clamp">{description}</small>
        <Command text={template} />
      </>
    ),
  },
  { title: 'Platforms', cell: ({ platforms }) => platforms.join(', ') || 'All platforms' },
  { title: 'Under', cell: ({ underName }) => underName ?? 'All nodes' },
  { title: 'Actions', cell: (command) => <Actions command={command} /> },
];

export default function HostCommandsPage(): ReactNode {
  const commands = useList('list-host-commands', {}, { live: ['scripts'] });
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <CommandDialog onClose={close} />}>
      New host command
    </DialogButton>
  );
  const empty = (
    <Empty icon={SquareTerminal} title="No host commands">
      Give a command of your site a name and typed parameters, and models can find and run it.
    </Empty>
  );
  return (
    <Page title="Scripts" actions={add}>
      <ScriptTabs />
      <Card flush>
        <Paged list={commands} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
