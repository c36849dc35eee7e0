import { CircleDot, Plus, Siren, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { useSession } from '../../api/session';
import type { ItemOf, ReplyOf } from '../../api/types';
import { Badge, State } from '../../components/Badge';
import { DialogButton } from '../../components/DialogButton';
import { FormDialog, useForm } from '../../components/Form';
import { TextField } from '../../components/fields';
import { Filter } from '../../components/filters';
import { ObjectField } from '../../components/ObjectPicker';
import { Card } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useParam } from '../../lib/url';
import { ObjectLink } from '../estate/objects';

export type Incident = ItemOf<'get-open-incidents'>;

export interface IncidentProps {
  incident: ReplyOf<'get-incident-details'>;
}

export const STATES: Incident['state'][] = ['open', 'in-progress', 'blocked', 'resolved', 'closed'];

export function IncidentState({ state }: Pick<Incident, 'state'>): ReactNode {
  if (state !== 'open' && state !== 'in-progress') return <State state={state} />;
  return (
    <Badge tone="info" icon={state === 'open' ? CircleDot : Wrench}>
      {state === 'open' ? 'Open' : 'In progress'}
    </Badge>
  );
}

const COLUMNS: Column<Incident>[] = [
  { title: 'State', cell: ({ state }) => <IncidentState state={state} /> },
  {
    title: 'Incident',
    kind: 'main',
    cell: ({ id, title }) => (
      <Link className="item-link" to={`/incidents/${id}`}>
        {title}
      </Link>
    ),
  },
  { title: 'Severity', cell: ({ severity }) => severity && <State state={severity} /> },
  { title: 'Object', cell: (incident) => <ObjectLink {...incident} /> },
  { title: 'Alarms', kind: 'number', minor: true, cell: ({ alarmCount }) => alarmCount },
  { title: 'Assignee', cell: ({ assignee }) => assignee },
  { title: 'Opened', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function IncidentList({ scope }: { scope?: number }): ReactNode {
  const [state, setState] = useParam('state');
  const incidents = useList('get-open-incidents', { scope, state }, { live: ['incidents', 'alarms'] });
  const empty = (
    <Empty icon={Siren} title="No incidents">
      An incident gathers the alarms of one fault. Major alarms and event rules open them, or you can.
    </Empty>
  );
  return (
    <>
      <Filter label="State" any="Active" options={[...STATES, 'all']} value={state} onChange={setState} />
      <Card flush>
        <Paged list={incidents} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </>
  );
}

function NewIncidentDialog({ onClose }: { onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const { values, field } = useForm({ object: null as number | null, title: '', description: '' });
  const open = async (): Promise<void> => {
    if (values.object === null) throw new Error('Choose the object that it is about');
    const { id } = await api.call('create-incident', { ...values, object: values.object });
    await navigate(`/incidents/${id}`);
  };
  return (
    <FormDialog title="New incident" submit="Open" onSubmit={open} onClose={onClose}>
      <TextField label="Title" required maxLength={255} {...field('title')} />
      <ObjectField label="Object" {...field('object')} />
      <TextField label="Description" rows={3} maxLength={4000} {...field('description')} />
    </FormDialog>
  );
}

export function NewIncident(): ReactNode {
  if (!useSession().hasControl) return null;
  return (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <NewIncidentDialog onClose={close} />}>
      New incident
    </DialogButton>
  );
}
