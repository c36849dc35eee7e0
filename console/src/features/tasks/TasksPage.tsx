import { Eraser, ListChecks, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { LinkButton } from '../../components/Button';
import { Filter } from '../../components/filters';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { toast } from '../../components/Toasts';
import { counted } from '../../lib/format';
import { useParam } from '../../lib/url';
import { TaskState } from './TaskState';
import { scheduleOf, type Task } from './tasks';

const STATES: Task['state'][] = [
  'scheduled',
  'running',
  'waiting',
  'paused',
  'completed',
  'failed',
  'cancelled',
];

const COLUMNS: Column<Task>[] = [
  { title: 'State', cell: (task) => <TaskState {...task} /> },
  {
    title: 'Task',
    kind: 'main',
    cell: ({ id, description, explanation, waitReason }) => (
      <>
        <Link className="item-link" to={`/tasks/${id}`}>
          {description}
        </Link>
        <small className="clamp">{(waitReason ?? explanation)?.slice(0, 400)}</small>
      </>
    ),
  },
  { title: 'Schedule', cell: scheduleOf },
  { title: 'Next run', cell: ({ nextRunAt }) => nextRunAt && <Time at={nextRunAt} exact /> },
  { title: 'Owner', minor: true, cell: ({ owner }) => owner },
  { title: 'Created', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
];

async function clearCompleted(): Promise<void> {
  const { deleted } = await api.call('clear-tasks');
  toast(`Cleared ${counted(deleted, 'task')}.`);
}

export default function TasksPage(): ReactNode {
  const [state, setState] = useParam('state');
  const tasks = useList('list-tasks', { state }, { live: ['tasks', 'runs'] });
  const confirm = {
    title: 'Clear your completed, failed and cancelled tasks?',
    text: 'Their runs and audit rows stay, and so do the tasks of other users.',
    verb: 'Clear',
  };
  const actions = (
    <>
      <Filter label="State" value={state} onChange={setState} options={STATES} />
      <ActionButton icon={Eraser} confirm={confirm} action={clearCompleted}>
        Clear completed
      </ActionButton>
      <LinkButton variant="primary" icon={Plus} to="/tasks/new">
        New task
      </LinkButton>
    </>
  );
  const empty = (
    <Empty icon={ListChecks} title={`No ${state} tasks`}>
      A task is work that goes on without you, once or on a schedule. <Link to="/tasks/new">Create one</Link>.
    </Empty>
  );
  return (
    <Page title="Tasks" actions={actions}>
      <Card flush>
        <Paged list={tasks} empty={empty}>
          {(items) => <Table items={items} columns={COLUMNS} />}
        </Paged>
      </Card>
    </Page>
  );
}
