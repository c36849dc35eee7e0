import { Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/http';
import { usePrincipalOptions } from '../../api/whole-lists';
import { State } from '../../components/Badge';
import { ChoicesField } from '../../components/compound-fields';
import { FormDialog, useForm } from '../../components/Form';
import { CheckField, SelectField, TextField } from '../../components/fields';
import { Card } from '../../components/Page';
import { Empty, Loaded } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { AgentField } from '../schedules/ScheduleDialog';
import { EditAndDelete, MACROS, PolicyPage, type ServerAction, useServerActions } from './parts';

type Type = ServerAction['action']['type'];

const TYPES: { value: Type; label: string }[] = [
  { value: 'notify', label: 'Sends a notification' },
  { value: 'script', label: 'Runs a library script' },
  { value: 'agent', label: 'Runs an agent' },
];

interface Values extends Record<'name' | 'title' | 'body' | 'script' | 'agentId' | 'prompt', string> {
  enabled: boolean;
  type: Type;
  recipientIds: string[];
}

function valuesOf({ name = '', enabled = true, action }: Partial<ServerAction> = {}): Values {
  return {
    name,
    enabled,
    type: 'notify',
    title: '{{event}} on {{object}}',
    body: '{{message}}',
    script: '',
    prompt: 'Look into this event.',
    ...action,
    agentId: action?.type === 'agent' ? String(action.agentId) : '',
    recipientIds: action?.type === 'notify' ? action.recipientIds.map(String) : [],
  };
}

function actionFrom({
  type,
  title,
  body,
  recipientIds,
  script,
  agentId,
  prompt,
}: Values): ServerAction['action'] {
  if (type === 'notify') return { type, title, body, recipientIds: recipientIds.map(Number) };
  if (type === 'script') return { type, script };
  if (!agentId) throw new Error('agentId: Choose an agent');
  return { type, agentId: Number(agentId), prompt };
}

function ActionDialog({ stored, onClose }: { stored?: ServerAction; onClose(): void }): ReactNode {
  const { values, field } = useForm(valuesOf(stored));
  const principals = usePrincipalOptions();
  const save = async (): Promise<void> => {
    const body = { name: values.name, enabled: values.enabled, action: actionFrom(values) };
    await (stored
      ? api.call('modify-server-action', { ...body, id: stored.id })
      : api.call('create-server-action', body));
  };
  return (
    <FormDialog
      title={stored ? 'Edit the action' : 'New server action'}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={100} {...field('name')} />
      <SelectField
        label="What it does"
        hint="Scripts and agents run in your name, and their changes wait for approval."
        options={TYPES}
        {...field('type')}
      />
      {values.type === 'notify' && (
        <>
          <TextField label="Title" required {...field('title')} />
          <TextField label="Body" hint={MACROS} rows={3} required {...field('body')} />
          <ChoicesField
            label="To"
            hint="Admins, when none is ticked."
            options={principals}
            {...field('recipientIds')}
          />
        </>
      )}
      {values.type === 'script' && (
        <TextField label="Script" hint="It finds the event in input.event." required {...field('script')} />
      )}
      {values.type === 'agent' && (
        <>
          <AgentField {...field('agentId')} />
          <TextField
            label="What to do"
            hint="The event is added after this text."
            rows={3}
            required
            {...field('prompt')}
          />
        </>
      )}
      <CheckField label="Enabled" {...field('enabled')} />
    </FormDialog>
  );
}

const COLUMNS: Column<ServerAction>[] = [
  { title: 'Name', kind: 'main', cell: ({ name }) => name },
  { title: 'What it does', cell: ({ action }) => TYPES.find(({ value }) => value === action.type)?.label },
  { title: 'Owner', minor: true, cell: ({ owner }) => owner },
  { title: 'State', cell: ({ enabled }) => <State state={enabled ? 'enabled' : 'disabled'} /> },
  {
    title: 'Actions',
    cell: (stored) => (
      <EditAndDelete
        name={stored.name}
        remove={() => api.call('delete-server-action', { id: stored.id })}
        dialog={(close) => <ActionDialog stored={stored} onClose={close} />}
      />
    ),
  },
];

export default function ActionsPage(): ReactNode {
  const empty = (
    <Empty icon={Zap} title="No server actions yet">
      A notification, a script or an agent that rules can run.
    </Empty>
  );
  return (
    <PolicyPage add={{ label: 'New action', dialog: (close) => <ActionDialog onClose={close} /> }}>
      <Card flush>
        <Loaded query={useServerActions()}>
          {(items) => (items.length === 0 ? empty : <Table items={items} columns={COLUMNS} />)}
        </Loaded>
      </Card>
    </PolicyPage>
  );
}
