import { Archive, History, Pause, Pencil, Send } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/http';
import { useApi, useList } from '../../api/queries';
import { ActionButton } from '../../components/ActionButton';
import { LinkButton } from '../../components/Button';
import { Command } from '../../components/Code';
import { Card, Page } from '../../components/Page';
import { PageLink } from '../../components/PageLink';
import { Empty, Loaded, Notice, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { useId } from '../../lib/url';
import { PLAYBOOKS, type Playbook, type PlaybookRun, PlaybookState } from './playbooks';

const SUSPEND = {
  title: 'Suspend this playbook?',
  text: 'It starts no more runs until it is approved again. A run that has already sent a command finishes.',
  verb: 'Suspend',
};
const RETIRE = {
  title: 'Retire this playbook?',
  text: 'It never runs again. Its record stays.',
  verb: 'Retire',
};

const RUN_COLUMNS: Column<PlaybookRun>[] = [
  { title: 'Result', cell: ({ state }) => <PlaybookState state={state} /> },
  {
    title: 'Node',
    cell: ({ nodeId, node }) => (node ? <Link to={`/objects/${nodeId}`}>{node}</Link> : 'Deleted'),
  },
  {
    title: 'Alarm',
    kind: 'main',
    cell: ({ alarmId, alarm, reason }) => (
      <>
        <Link to={`/alarms/${alarmId}`}>{alarm ?? `Alarm ${alarmId}`}</Link>
        <div className="small muted plain">{reason}</div>
      </>
    ),
  },
  {
    title: 'Record',
    cell: ({ changeId }) => changeId && <Link to={`/changes/${changeId}`}>Change {changeId}</Link>,
  },
  { title: 'When', minor: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
];

function Actions({ playbook: { id, state } }: { playbook: Playbook }): ReactNode {
  if (state === 'retired') return null;
  return (
    <>
      <LinkButton icon={Pencil} to={`/playbooks/${id}/edit`}>
        Edit
      </LinkButton>
      <ActionButton icon={Archive} confirm={RETIRE} action={() => api.call('retire-playbook', { id })}>
        Retire
      </ActionButton>
      {state === 'active' && (
        <ActionButton icon={Pause} confirm={SUSPEND} action={() => api.call('suspend-playbook', { id })}>
          Suspend
        </ActionButton>
      )}
      {state !== 'active' && state !== 'awaiting-approval' && (
        <ActionButton variant="primary" icon={Send} action={() => api.call('request-playbook', { id })}>
          Submit for approval
        </ActionButton>
      )}
    </>
  );
}

function StateNotice({ playbook: { state, approval, reason } }: { playbook: Playbook }): ReactNode {
  if (approval?.state === 'pending') {
    return (
      <Notice tone="warn" action={<LinkButton to={`/approvals/${approval.id}`}>Review</LinkButton>}>
        It sends nothing until it is approved.
      </Notice>
    );
  }
  if (state === 'watching') return <Notice tone="info">It only records what it would have done.</Notice>;
  if (state === 'draft' && approval?.state === 'rejected') {
    return (
      <Notice tone="warn">
        {approval.decider} rejected it. {approval.decisionReason}
      </Notice>
    );
  }
  return reason && <Notice tone={state === 'retired' ? 'info' : 'bad'}>{reason}</Notice>;
}

function Runs({ id }: { id: number }): ReactNode {
  const runs = useList('list-playbook-runs', { id });
  return (
    <Card title="Runs" flush>
      <Paged list={runs} empty={<Empty icon={History} title="No alarm has matched it yet" />}>
        {(items) => <Table items={items} columns={RUN_COLUMNS} />}
      </Paged>
    </Card>
  );
}

function OpenPlaybook({ playbook }: { playbook: Playbook }): ReactNode {
  const { id, title, state, author, approval, runsToday, maxRunsPerDay, definition, text } = playbook;
  const summary = (
    <>
      <PlaybookState state={state} />
      <span>
        Playbook {id}, written by {author}
        {state === 'active' && approval && (
          <>
            , <PageLink to={`/approvals/${approval.id}`}>approved by {approval.decider}</PageLink>
          </>
        )}
        . It has used {runsToday} of {maxRunsPerDay} runs in the last 24 hours.
      </span>
    </>
  );
  return (
    <Page title={title} parent={PLAYBOOKS} summary={summary} actions={<Actions playbook={playbook} />}>
      <StateNotice playbook={playbook} />
      <Runs id={id} />
      <Card title="What its approval covers">
        {definition.description && <p className="plain">{definition.description}</p>}
        <Command text={text} />
      </Card>
    </Page>
  );
}

export default function PlaybookPage(): ReactNode {
  const query = useApi('get-playbook', { id: useId() }, { live: ['playbooks', 'approvals'] });
  return <Loaded query={query}>{(playbook) => <OpenPlaybook playbook={playbook} />}</Loaded>;
}
