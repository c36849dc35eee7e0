import { Eye, EyeOff, History, Pause, Play, Square, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { AskAbout } from '../../components/assistant';
import { Output } from '../../components/Code';
import { Card, Facts, Page } from '../../components/Page';
import { Empty, Loaded, Notice, Paged } from '../../components/states';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { AttachmentsCard } from '../knowledge/Attachments';
import { Finding } from '../runs/Finding';
import { NeedsYou } from '../runs/NeedsYou';
import { RunTable } from '../runs/RunTable';
import { WaitNotice } from '../runs/WaitNotice';
import { TaskState } from './TaskState';
import { scheduleOf, TASKS, type TaskDetail } from './tasks';

function Actions({ task }: { task: TaskDetail }): ReactNode {
  const { id, state, description, waitReason, paused, runsAgain } = task;
  const navigate = useNavigate();

  const busy = state === 'running' || state === 'waiting' || waitReason !== null;
  const ended = state === 'completed' || state === 'failed' || state === 'cancelled';
  const cancel = {
    title: 'Cancel this task?',
    text: 'Its current run is stopped, and its schedule ends. It runs again only if you start it by hand.',
    verb: 'Cancel the task',
  };
  const remove = {
    title: 'Delete this task?',
    text: 'It is stopped and removed. Its runs and audit rows stay.',
    verb: 'Delete',
  };
  const ask = <AskAbout subject={{ type: 'task', id, label: description }} />;
  if (!task.mayControl) return ask;
  return (
    <>
      {ask}
      <ActionButton
        icon={task.private ? Eye : EyeOff}
        action={() => api.call(task.private ? 'share-task' : 'hide-task', { id })}
      >
        {task.private ? 'Share' : 'Make private'}
      </ActionButton>
      {!busy && (
        <ActionButton icon={Play} action={() => api.call('run-task', { id })}>
          {ended ? 'Run again' : 'Run now'}
        </ActionButton>
      )}
      {(paused || state === 'paused') && (
        <ActionButton icon={Play} action={() => api.call('resume-task', { id })}>
          Resume
        </ActionButton>
      )}
      {runsAgain && !paused && state !== 'paused' && (
        <ActionButton icon={Pause} action={() => api.call('pause-task', { id })}>
          Pause
        </ActionButton>
      )}
      {!ended && (
        <ActionButton icon={Square} confirm={cancel} action={() => api.call('cancel-task', { id })}>
          Cancel
        </ActionButton>
      )}
      <ActionButton
        icon={Trash2}
        aria-label="Delete"
        confirm={remove}
        action={() => api.call('delete-task', { id }).then(() => navigate(TASKS.to))}
      />
    </>
  );
}

function OpenTask({ task }: { task: TaskDetail }): ReactNode {
  const runs = useList('list-runs', { kind: 'task', subjectId: task.id, limit: 20 });
  const current = task.runs.find(({ endedAt, dryRun }) => !endedAt && !dryRun);
  const summary = (
    <>
      <TaskState {...task} />
      <span>
        {task.private ? 'Private task' : 'Task'} {task.id} of {task.owner}, created{' '}
        <Time at={task.createdAt} />
      </span>
    </>
  );
  return (
    <Page title={task.description} parent={TASKS} summary={summary} actions={<Actions task={task} />}>
      {current && (
        <>
          <Notice tone="info">
            Iteration {current.iteration} is under way.{' '}
            {task.paused && 'No other starts until the task is resumed. '}
            <Link to={`/runs/${current.id}`}>Follow run {current.id}</Link>
          </Notice>
          <WaitNotice {...current} />
          <NeedsYou run={current} />
        </>
      )}
      <div className="columns">
        <Finding title="Latest result" {...task} />
        <Card title="What it was asked">
          <p className="plain">{task.prompt}</p>
          <Facts
            facts={{
              Schedule: scheduleOf(task),
              'Next run': task.nextRunAt && <Time at={task.nextRunAt} exact />,
              'Model slot': task.modelSlot,
              Memento: task.memento !== null && <Output value={task.memento} />,
            }}
          />
        </Card>
      </div>
      {task.mayControl && <AttachmentsCard kind="task" id={task.id} />}
      <Card title="Runs" flush>
        <Paged list={runs} empty={<Empty icon={History} title="It has not run yet" />}>
          {(items) => <RunTable runs={items} />}
        </Paged>
      </Card>
    </Page>
  );
}

export default function TaskPage(): ReactNode {
  const query = useApi('get-task', { id: useId() }, { live: ['tasks', 'runs', 'approvals', 'questions'] });
  return <Loaded query={query}>{(task) => <OpenTask task={task} />}</Loaded>;
}
