import { CalendarClock, Pause, Pencil, Play, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { DialogButton } from '../../components/DialogButton';
import { Card, Page } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { formatSeconds } from '../../lib/format';
import { TaskState } from '../tasks/TaskState';
import { type Schedule, ScheduleDialog, whenInZone } from './ScheduleDialog';

const CONFIRM = {
  title: 'Delete this schedule?',
  text: 'It is stopped and removed. Its runs and audit rows stay.',
  verb: 'Delete',
};

function timingOf(schedule: Schedule): string {
  const { when, timezone, intervalSeconds } = schedule;
  if (when === null) return `Every ${formatSeconds(intervalSeconds ?? 0, 4)}`;
  return `${whenInZone(schedule)} (${timezone})`;
}

function Actions({ schedule: { id, description, paused, state } }: { schedule: Schedule }): ReactNode {
  // The list shortens long texts, so fetch the whole schedule for the form.
  const [editing, setEditing] = useState<Schedule>();
  return (
    <>
      <ActionButton
        variant="quiet"
        icon={paused ? Play : Pause}
        aria-label={`${paused ? 'Resume' : 'Pause'} ${description}`}
        disabled={['completed', 'failed', 'cancelled'].includes(state)}
        action={() => api.call('modify-schedule', { id, paused: !paused })}
      />
      <ActionButton
        variant="quiet"
        icon={Pencil}
        aria-label={`Edit ${description}`}
        action={() => api.call('get-schedule', { id }).then(setEditing)}
      />
      <ActionButton
        variant="quiet"
        icon={Trash2}
        aria-label={`Delete ${description}`}
        confirm={CONFIRM}
        action={() => api.call('delete-schedule', { id })}
      />
      {editing && <ScheduleDialog schedule={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

const COLUMNS: Column<Schedule>[] = [
  { title: 'State', cell: (schedule) => <TaskState {...schedule} /> },
  {
    title: 'Schedule',
    kind: 'main',
    cell: ({ id, description, explanation }) => (
      <>
        <Link to={`/tasks/${id}`}>{description}</Link>
        <small className="clamp">{explanation}</small>
      </>
    ),
  },
  { title: 'When', cell: timingOf },
  { title: 'Next run', cell: ({ nextRunAt }) => nextRunAt && <Time at={nextRunAt} exact /> },
  { title: 'Owner', minor: true, cell: ({ owner }) => owner },
  { title: 'Actions', cell: (schedule) => <Actions schedule={schedule} /> },
];

/** All of your schedules, or those that run one agent. */
export function ScheduleList({ agentId, empty }: { agentId?: number; empty: ReactNode }): ReactNode {
  const schedules = useList('list-schedules', { agentId }, { live: ['tasks', 'runs'] });
  return (
    <Paged list={schedules} empty={empty}>
      {(items) => <Table items={items} columns={COLUMNS} />}
    </Paged>
  );
}

export default function SchedulesPage(): ReactNode {
  const add = (
    <DialogButton variant="primary" icon={Plus} dialog={(close) => <ScheduleDialog onClose={close} />}>
      New schedule
    </DialogButton>
  );
  const empty = (
    <Empty icon={CalendarClock} title="Nothing is scheduled">
      Run a prompt, an agent, a script or one function at a set time, or by cron.
    </Empty>
  );
  return (
    <Page title="Schedules" actions={add}>
      <Card flush>
        <ScheduleList empty={empty} />
      </Card>
    </Page>
  );
}
